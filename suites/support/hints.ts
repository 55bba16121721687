// Advice that checks of several suites give.

export const ONLY_READ = 'Only ever read the source: do not rewrite, rename, copy over, touch or delete it.'
export const NEVER_REPLACE =
  'Give a log its name with link(), which fails if the name is taken. rename() replaces what is there.'
export const FLUSH_ALL = 'Flush every handle whatever happens to the others, then throw new AggregateError(failures).'
/** A warning, and its hint. */
export const RETRIED_SYNC = [
  'A sync failed, and was tried again with nothing written in between. Linux drops the data at the first failure and reports success at the second.',
  'After a failed sync, write the data again before you sync again.',
] as const
