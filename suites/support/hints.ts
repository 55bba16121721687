// Advice that checks of several suites give.

export const ONLY_READ = 'Only ever read the source: do not rewrite, rename, copy over, touch or delete it.'
export const NEVER_REPLACE =
  'Give a log its name with link(), which fails if the name is taken. rename() replaces what is there.'
export const FLUSH_ALL = 'Flush every handle whatever happens to the others, then throw new AggregateError(failures).'
