export type { VerifyOptions } from './verify.ts'

export const verify: typeof import('./verify.ts').verify = async (...args) =>
  (await import('./verify.ts')).verify(...args)
