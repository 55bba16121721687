export type { AuditOptions } from './audit/audit.ts'
export type { MigrateOptions } from './migrate/migrate.ts'

export const audit: typeof import('./audit/audit.ts').audit = async (...args) =>
  (await import('./audit/audit.ts')).audit(...args)

export const migrate: typeof import('./migrate/migrate.ts').migrate = async (...args) =>
  (await import('./migrate/migrate.ts')).migrate(...args)
