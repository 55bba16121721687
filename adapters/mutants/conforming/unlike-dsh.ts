// The opposite of DSH's choice, wherever the rules leave one.

import { createHash } from 'node:crypto'
import { SessionFormatUnsupportedError, versionRefusal } from '../../../src/contract/errors.ts'
import { catalogFor } from '../../../src/formats/kernel/any-catalog.ts'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import type { Target } from '../../../src/formats/targets.ts'
import { UNSUPPORTED } from '../../../suites/support/expect.ts'
import { load } from '../../../suites/support/sessions.ts'
import {
  aroundOpen,
  beforeOpen,
  memoryHandle,
  reading,
  reportingHeaders,
  snapshotting,
  throwing,
  unless,
} from '../parts/calls.ts'
import { generationsOf, writingText } from '../parts/disk.ts'
import type { Alteration, Mutation } from '../reference.ts'

/** A reader learns of an unknown event type at its first read instead of at the open. */
const refusesAtFirstRead = aroundOpen(({ id, access, open, real }) =>
  unless(UNSUPPORTED, open(), async (refusal) => {
    const snapshot = access === 'read' && refusal.message.includes('unknown') && (await real.stat(id))
    if (!snapshot) throw refusal
    const handle = memoryHandle({ header: snapshot.header, inheritedEventCount: 0, events: [] }, access)
    return { ...handle, read: () => Promise.reject(refusal) }
  }),
)

/** As one that shares a fork's prefix with its parent must. */
const needsStoredParent: Alteration = {
  service: (real) => ({
    async create(header, options) {
      const source = options?.parentSource
      if (source && (await load(real, source.sessionId)).events.length < source.endSeq) {
        throw Object.assign(new Error('the parent is shorter'), { code: 'SESSION_FORK_PREFIX_NOT_PERSISTED' })
      }
      return real.create(header, options)
    },
  }),
}

export const unlikeDsh: Mutation[] = [
  refusesAtFirstRead,
  needsStoredParent,
  // A parent is migrated with no regard to its children.
  { catalog: (real) => catalogFor(referenceCatalog(real.currentVersion as Target), []) },
  // Copies instead of frozen events, with no prototype and their keys in another order.
  reading((events) => events.map((event) => Object.assign(Object.create(null) as object, reversed(event)))),
  reportingHeaders((header) => reversed({ delegationDepth: 0, ...header })),
  snapshotting(({ header, revision }) => ({ header, revision: createHash('md5').update(revision).digest('hex') })),
  { service: (real) => ({ list: async (options) => (await real.list(options)).toReversed() }) },
  throwing((error) => {
    if (/abort/i.test(error.message)) return new DOMException('cancelled', 'AbortError')
    return error.message.includes('non-negative safe integer') && error.message.includes('read')
      ? new RangeError(error.message)
      : error
  }),
]

/** A frame for each line of events, and an empty one after them. */
export const otherFraming: Alteration = writingText((text) =>
  text.startsWith('{"type":"session"') ? text : [...text.split(/(?<=\n)/), ''],
)

export const migratesNothing: Alteration = beforeOpen(({ id, site }) => {
  const [{ version, path } = { version: site.version, path: '' }] = generationsOf(site, id)
  if (version >= site.version) return
  throw new SessionFormatUnsupportedError(versionRefusal(id, version, site.version), { kind: 'jsonl', path })
})

function reversed<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).reverse()) as T
}
