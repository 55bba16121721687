export { CannotRunError, type JobOptions } from './job.ts'
export type { Details, Finding, Report, Result, SkipReason, Status } from './model.ts'
