// Which session an id names, and how errors name it.

import { existsSync } from 'node:fs'
import type { SessionHandle, SessionPersistence } from '../../src/contract/api.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { skip } from '../../src/report/skip.ts'
import { AWKWARD_IDS, LONE_SURROGATE_IDS, withLoneSurrogates } from '../support/awkward.ts'
import {
  ALREADY_EXISTS,
  ALREADY_OWNED,
  CLOSED,
  NOT_FOUND,
  READ_ONLY,
  refuses,
  rejectionOf,
  same,
  showRejection,
  succeeds,
} from '../support/expect.ts'
import { logPath } from '../support/planting.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { ACCESSES, listedIds, load, store } from '../support/sessions.ts'

interface Misuse {
  name: string
  sessionId?: string
  call(provider: SessionPersistence, writer: SessionHandle): Promise<unknown>
}

const MISUSES: Record<string, Misuse> = {
  'not-found': { name: NOT_FOUND, sessionId: 'absent', call: (provider) => provider.open('absent', 'read') },
  'already-exists': { name: ALREADY_EXISTS, call: (provider, writer) => provider.create({ ...writer.header }) },
  'already-owned': { name: ALREADY_OWNED, call: (provider) => provider.open(ID, 'write') },
  'read-only': { name: READ_ONLY, call: async (provider) => (await provider.open(ID, 'read')).flush() },
  closed: { name: CLOSED, call: (_, writer) => writer.close().then(() => writer.read()) },
}

/** One short of the length that DSH's own ids have. */
const USUAL_ID = 'session-5f0c2a9e-7b1d-4c38-9e64-d2a8b3c1f07'

/** Past the usual column widths, and short of the longest name that DSH can store. */
const LONG_ID = USUAL_ID.repeat(3)

export const identity: Check[] = [
  ...check('handles/absent-id', {
    title: 'an absent id has no snapshot and does not open',
    rules: ['API-7'],
    async run(context) {
      const { header, turn } = await samplesFor(context)
      const provider = await context.mount()
      await store(provider, header(), turn(1))

      same(
        'snapshot',
        await provider.stat('absent'),
        undefined,
        'Resolve stat to undefined, not null, for an absent id.',
      )
      for (const access of ACCESSES) {
        await refuses(provider.open('absent', access), NOT_FOUND, 'Only create makes a session. Open must not.')
      }
    },
  }),

  ...check('handles/similar-ids-differ', {
    title: 'ids that differ in any code unit name different sessions',
    rules: ['API-7'],
    variants: {
      case: ['Session-A', 'session-a'],
      normalization: ['caf\u00e9', 'cafe\u0301'],
      'trailing-space': ['s1', 's1 '],
      'leading-zero': ['1', '01'],
      'last-character': [`${USUAL_ID}0`, `${USUAL_ID}1`],
      long: [`${LONG_ID}0`, `${LONG_ID}1`],
    } satisfies Record<string, [string, string]>,
    async run(context, [first, second]) {
      const { header, turns } = await samplesFor(context)
      const provider = await context.mount()
      const storing = store(provider, header({ id: first }), turns(1))
      // A provider may limit the length of ids, as long as it refuses the longer ones.
      const refusal = first.startsWith(LONG_ID) && (await rejectionOf(storing))
      if (refusal) skip('not-applicable', `the provider refuses an id this long (${showRejection(refusal)})`)
      await storing
      if (nameOneFile(context, first, second)) skip('not-applicable', 'this volume treats the two names as one')

      const hint = 'Compare ids exactly: no folding, cutting, trimming or normalizing.'
      same('snapshot', await provider.stat(second), undefined, hint)
      await refuses(provider.open(second, 'read'), NOT_FOUND, hint)
      await provider.open(first, 'write')
      await succeeds(store(provider, header({ id: second }), turns(2)), hint)

      const fresh = await context.mount()
      same('events', (await load(fresh, first)).events, turns(1), hint)
      same('events', (await load(fresh, second)).events, turns(2), hint)
    },
  }),

  ...check('handles/awkward-ids', {
    title: 'any short string is an id of its own',
    rules: ['API-7'],
    variants: AWKWARD_IDS,
    async run(context, ids) {
      await keepsApart(context, ids)
      if (ids === AWKWARD_IDS['not-utf-8'])
        await withLoneSurrogates(context, (fresh) => keepsApart(fresh, LONE_SURROGATE_IDS))
    },
  }),

  ...check('handles/errors-name-the-session', {
    title: "an error has DSH's name for it and the session's id",
    rules: ['ERR-1'],
    variants: MISUSES,
    async run(context, misuse) {
      const { header, turn } = await samplesFor(context)
      const provider = await context.mount()
      const writer = await provider.create(header())
      await writer.append(turn(1))

      const hint = `Throw ${misuse.name} from @deepseek-ai/dsh-session-persistence, which sets \`name\` and \`sessionId\`.`
      const error = await refuses(misuse.call(provider, writer), misuse.name, hint)

      same('error.sessionId', error.sessionId, misuse.sessionId ?? ID, hint)
    },
  }),
]

async function keepsApart(context: CheckContext, ids: string[]): Promise<void> {
  const { header, turns } = await samplesFor(context)
  const provider = await context.mount()
  const hint =
    'An id is any sequence of UTF-16 code units. Escape it reversibly: with JSON.stringify for a key, and as hex digits of its code units for a path.'

  for (const [index, id] of ids.entries()) await succeeds(store(provider, header({ id }), turns(index + 1)), hint)

  const fresh = await context.mount()
  same('listed ids', await listedIds(fresh), ids.toSorted(), hint)
  for (const [index, id] of ids.entries()) {
    same('events', (await succeeds(load(fresh, id), hint)).events, turns(index + 1), hint)
  }
}

function nameOneFile(context: CheckContext, ...ids: string[]): boolean {
  return context.adapter.files !== undefined && ids.every((id) => existsSync(logPath(context, { id })))
}
