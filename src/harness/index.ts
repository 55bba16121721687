import { libraryJob } from '../report/library-job.ts'
import { LIST_OPTIONS, RUN_OPTIONS } from './options.ts'

export type { ListOptions, RunOptions } from './run.ts'
export type { AdapterName, AdapterSource } from './source.ts'

export const runSuites = libraryJob('runSuites', RUN_OPTIONS, async () => (await import('./run.ts')).runSuites)
export const listChecks = libraryJob('listChecks', LIST_OPTIONS, async () => (await import('./run.ts')).listChecks)
