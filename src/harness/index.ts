export { listChecks, type ListOptions, type RunOptions, runSuites } from './run.ts'
export type { AdapterName, AdapterSource } from './source.ts'
export { skip } from './verdict.ts'
