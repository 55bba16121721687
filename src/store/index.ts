export { audit, type AuditOptions } from './audit/audit.ts'
export { migrate, type MigrateOptions } from './migrate/migrate.ts'
