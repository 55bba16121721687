export { applyBaseline } from './baseline/apply.ts'
export { type BaselineEntry, readBaseline } from './baseline/file.ts'
export { CannotRunError, type JobOptions } from './job.ts'
export type { Details, Finding, Report, Result, SkipReason, Status } from './model.ts'
