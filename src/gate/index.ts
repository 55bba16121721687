export type { GateOptions } from './options.ts'
export type { RecordOptions } from './recording/record.ts'
export type { RefreshOptions } from './recording/refresh.ts'

export const gate: typeof import('./gate.ts').gate = async (...args) => (await import('./gate.ts')).gate(...args)

export const record: typeof import('./recording/record.ts').record = async (...args) =>
  (await import('./recording/record.ts')).record(...args)

export const refresh: typeof import('./recording/refresh.ts').refresh = async (...args) =>
  (await import('./recording/refresh.ts')).refresh(...args)
