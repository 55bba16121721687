// The public library. Each folder's index lists what users may import; our own code imports the files directly.
// Every adapter and config imports this in every worker, so an index loads each job on its first call.

export * from './config/index.ts'
export * from './evolution/index.ts'
export * from './format/index.ts'
export * from './gate/index.ts'
export * from './harness/index.ts'
export * from './persistence/index.ts'
export * from './projection-cache/index.ts'
export * from './provider/index.ts'
export * from './releases/index.ts'
export * from './report/index.ts'
export * from './storage/index.ts'
export * from './store/index.ts'
export * from './verify/index.ts'
