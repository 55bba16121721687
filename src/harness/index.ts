export type { ListOptions, RunOptions } from './run.ts'
export type { AdapterName, AdapterSource } from './source.ts'

export const runSuites: typeof import('./run.ts').runSuites = async (...args) =>
  (await import('./run.ts')).runSuites(...args)

export const listChecks: typeof import('./run.ts').listChecks = async (...args) =>
  (await import('./run.ts')).listChecks(...args)
