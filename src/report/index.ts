export { applyBaseline } from './baseline/apply.ts'
export type { BaselineEntry } from './baseline/file.ts'
export { CannotRunError, type JobOptions } from './job.ts'
export type { Details, Finding, Report, Result, SkipReason, Status } from './model.ts'
export { skip } from './skip.ts'

export const readBaseline: typeof import('./baseline/file.ts').readBaseline = async (...args) =>
  (await import('./baseline/file.ts')).readBaseline(...args)
