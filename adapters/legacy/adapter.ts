// Judges a provider of DSH's legacy API by as much of today's contract as that API promised.

import { CannotRunError } from '../../src/base/job.ts'
import { refuseUnknown, spreadable } from '../../src/base/members.ts'
import { ADAPTER_MEMBERS } from '../../src/contract/adapter-members.ts'
import type { Adapter, Mounted, OutOfReach } from '../../src/contract/adapter.ts'
import type { LegacyPersistence } from './api.ts'
import { LegacyBridge } from './bridge.ts'

/** What the bridge cannot notice by itself when a check comes to it. */
const beyondLegacy: Omit<OutOfReach, 'why'>[] = [
  {
    rules: ['API-1', 'API-4', 'API-8', 'API-9', 'API-10', 'HND-3', 'HND-12', 'REV-3', 'MNT-7'],
    reason: 'the legacy API has no handles',
  },
  { rules: ['LCK-1', 'LCK-2', 'LCK-3', 'LCK-4', 'STO-5'], reason: 'the legacy API has no write ownership' },
  { rules: ['LIV-1', 'LIV-2', 'LIV-3', 'LIV-4'], reason: 'the legacy API stores live events without a handle' },
  { rules: ['HND-17'], reason: 'the legacy API closes an unfinished turn by design' },
  { rules: ['ERR-1', 'VAL-5'], reason: 'the legacy API refuses with plain errors' },
  { rules: ['API-15'], reason: 'the legacy API lists each header as it is stored' },
  {
    rules: ['MNT-1'],
    checks: ['handles/create-copies-header/**', 'cancellation/late-abort-spares-handle/**'],
    reason: 'the bridge to the legacy API would give the answer itself',
  },
  {
    checks: ['encodings/references-are-written-as-ranges/increasing/**', 'encodings/references-are-read-flat/**'],
    reason: 'ranges in sourceEventSeqs came after the legacy API',
  },
  {
    checks: ['generations/damaged-file-keeps-id-taken/**'],
    reason: 'the legacy create reads the stored log, and refuses with its damage',
  },
]

/** `adapter.mount` gives the legacy service as its `persistence`. */
export function legacyAdapter<Storage, Instance extends Mounted, Shared>(
  adapter: Adapter<Storage, Instance, Shared>,
): Adapter<Storage, Instance, Shared> {
  refuseUnknown(adapter, ADAPTER_MEMBERS, 'The argument of legacyAdapter')
  // The adapter's own hooks are given what its own `mount` returned.
  const originals = new WeakMap<Mounted, Instance>()
  const original = (instance: Instance) => originals.get(instance) ?? instance
  return {
    ...spreadable(adapter, ADAPTER_MEMBERS),
    async mount(storage) {
      const mounted = await adapter.mount(storage)
      if (!mounted?.persistence || !mounted.dispose) return mounted
      const persistence = new LegacyBridge(requireLegacyApi(mounted.persistence))
      const bridged = { ...mounted, persistence, dispose: () => mounted.dispose() }
      originals.set(bridged, mounted)
      return bridged
    },
    failWrites: adapter.failWrites && ((storage, instance) => adapter.failWrites!(storage, original(instance))),
    live: adapter.live && ((instance, id) => adapter.live!(original(instance), id)),
    outOfReach: [
      ...(adapter.outOfReach ?? []),
      ...beyondLegacy.map((entry) => ({ ...entry, why: 'not-applicable' as const })),
    ],
  }
}

function requireLegacyApi(persistence: object): LegacyPersistence {
  const has = (name: string) => typeof Reflect.get(persistence, name) === 'function'
  if (has('readFrom')) return persistence as LegacyPersistence
  throw new CannotRunError(
    has('open')
      ? 'The provider has open, so it has handles and not the legacy API. Take legacyAdapter away from its adapter.'
      : 'legacyAdapter needs a provider with create, append, readFrom and listSnapshots, and this one has no readFrom.',
  )
}
