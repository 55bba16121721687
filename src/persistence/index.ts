export * from './adapter.ts'
export * from './api.ts'
export * from './errors.ts'
export type * from './projection-cache.ts'
