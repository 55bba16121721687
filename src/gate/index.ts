export { gate } from './gate.ts'
export type { GateOptions } from './options.ts'
export { record, type RecordOptions } from './recording/record.ts'
export { refresh, type RefreshOptions } from './recording/refresh.ts'
