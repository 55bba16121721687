export { gate } from './gate.ts'
export type { GateOptions } from './options.ts'
