export * from './adapter.ts'
export * from './api.ts'
