export { plantLog } from './encode.ts'
export type { Limits } from './limits.ts'
