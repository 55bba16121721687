// What this machine or installation lacks. It must never become a verdict on a log or a provider.

import { CannotRunError } from './job.ts'

const LACKS = {
  installation: 'A module or its native code does not load. Install again on this machine',
  space: 'The disk is full. Free some space, or set TMPDIR to a folder that has more',
  descriptors: 'No file descriptor is left. Lower --jobs or raise `ulimit -n`, and look for files that stay open',
  memory: 'There is no memory or process left. Lower --jobs, and look for a leak',
}

type Lack = keyof typeof LACKS

const LACK_BY_CODE = new Map<unknown, Lack>([
  ['ERR_DLOPEN_FAILED', 'installation'],
  ['ERR_MODULE_NOT_FOUND', 'installation'],
  ['MODULE_NOT_FOUND', 'installation'],
  ['ENOSPC', 'space'],
  ['EDQUOT', 'space'],
  ['EFBIG', 'space'],
  ['SQLITE_FULL', 'space'],
  ['EMFILE', 'descriptors'],
  ['ENFILE', 'descriptors'],
  ['ENOMEM', 'memory'],
  ['ERR_MEMORY_ALLOCATION_FAILED', 'memory'],
])

export class OwnTrouble extends CannotRunError {
  /** An error's class does not reach another process, or another copy of this package. This member does. */
  readonly lack: Lack

  constructor(lack: Lack, message: string, options?: ErrorOptions) {
    super(message, options)
    this.lack = lack
  }
}

export function lackOf(lack: Lack, evidence: string, options?: ErrorOptions): OwnTrouble {
  return new OwnTrouble(lack, `${LACKS[lack]}. (${evidence})`, options)
}

/** The trouble behind an error or any of its causes. `depth` ends a chain that loops. */
export function ownTrouble(error: unknown, depth = 8): OwnTrouble | undefined {
  if (typeof error !== 'object' || error === null || depth === 0) return undefined
  const { lack, code, message, cause, errors } = error as Partial<OwnTrouble & AggregateError & { code: unknown }>
  if (lack !== undefined && Object.hasOwn(LACKS, lack)) return new OwnTrouble(lack, String(message), { cause })
  const coded = LACK_BY_CODE.get(code)
  if (coded) return lackOf(coded, String(message).split('\n')[0]!, { cause: error })
  const inner: unknown[] = [cause, ...(Array.isArray(errors) ? errors : [])]
  return inner.reduce<OwnTrouble | undefined>((found, each) => found ?? ownTrouble(each, depth - 1), undefined)
}
