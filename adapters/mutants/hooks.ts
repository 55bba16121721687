// Mutants of the rules that an adapter's hooks unlock.

import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Adapter } from '../../src/contract/adapter.ts'
import * as errorClasses from '../../src/contract/errors.ts'
import type { SessionEvent, SessionHeader } from '../../src/formats/kernel/model.ts'
import { CORRUPT } from '../../suites/support/expect.ts'
import { load, readAll } from '../../suites/support/sessions.ts'
import { liveMutants } from './live.ts'
import type { Mutant } from './mutant.ts'
import { aroundOpen, memoryHandle, named, type OpenCall, throwing, unless } from './parts/calls.ts'
import { generationsOf, hiding, parseLines, seeingRows, versionOf, withoutLock } from './parts/disk.ts'
import { alteredReference, type Alteration, type Mutation, mutant, type Site } from './reference.ts'

const planted = { reveals: 'plant' } as const
const files = { reveals: 'files' } as const

/** A mutant whose adapter has further members. */
function declaring(members: Partial<Adapter<Site>>, name: string, rule: string, ...mutations: Mutation[]): Mutant {
  return { name, rule, adapter: () => ({ ...alteredReference(name, mutations, { reveals: 'nothing' }), ...members }) }
}

/** Takes over the opening of a log whose version `differs` from the provider's. */
function openingOther(
  differs: (stored: number, own: number) => boolean,
  open: Parameters<typeof aroundOpen>[0],
): Alteration {
  return aroundOpen((opening) => {
    const [newest] = generationsOf(opening.site, opening.id)
    return newest && differs(newest.version, opening.site.version) ? open(opening) : opening.open()
  })
}

async function asIfCurrent({ site, id, access }: OpenCall) {
  const [stored, ...rows] = parseLines(readFileSync(generationsOf(site, id)[0]!.path, 'utf8'))
  const header = { ...stored, version: site.version } as SessionHeader
  return memoryHandle({ header, inheritedEventCount: 0, events: rows as unknown as SessionEvent[] }, access)
}

/** Serves a damaged log unless a seq is skipped. */
const looksOnlyForGaps = aroundOpen((opening) =>
  unless(CORRUPT, opening.open(), async (refusal) => {
    const handle = await asIfCurrent(opening)
    const seqs = (await readAll(handle)).map(({ seq }) => seq)
    if (seqs.some((seq, index) => seq > (seqs[index - 1] ?? -1) + 1)) throw refusal
    return handle
  }),
)

const isOlder = (stored: number, own: number) => stored < own
const isNewer = (stored: number, own: number) => stored > own
const crossProcess = { writers: { exclusion: 'cross-process' } } as const

/** Ownership is a file that only `close` removes. */
const lockFile: Alteration = {
  handle(real, { scratchDir }) {
    if (real.access === 'read') return {}
    const path = join(scratchDir, 'owner')
    try {
      writeFileSync(path, '', { flag: 'wx' })
    } catch {
      void real.close()
      throw new errorClasses.SessionAlreadyOwnedError(real.id)
    }
    return { close: () => real.close().finally(() => rmSync(path, { force: true })) }
  },
}

/** Numbers each batch for the storage itself, and counts one that failed. */
const countsFailedBatch: Alteration = {
  handle(real) {
    let lost = 0
    return {
      append: (events) =>
        real.append(events.map((event) => ({ ...event, seq: event.seq - lost }))).catch((error: unknown) => {
          lost += events.length
          throw error
        }),
    }
  },
}

export const hookMutants: Mutant[] = [
  mutant('changes-only-the-version-column', 'STO-1', openingOther(isOlder, asIfCurrent), planted),
  mutant(
    'migrates-in-memory-only',
    'STO-1',
    openingOther(isOlder, async ({ real, id, access }) => memoryHandle(await load(real, id), access)),
    planted,
  ),
  mutant('opens-newer-log-as-current', 'STO-2', openingOther(isNewer, asIfCurrent), planted),
  mutant(
    'looks-only-for-own-version',
    'STO-2',
    hiding((path, { version }) => (versionOf(path) ?? 0) > version),
    planted,
  ),
  mutant(
    'numbers-rows-as-it-reads',
    'STO-3',
    seeingRows((rows) => rows.map((row, seq) => ({ ...row, seq }))),
    planted,
  ),
  mutant('looks-only-for-gaps', 'STO-3', looksOnlyForGaps, planted),
  mutant(
    'deletes-what-it-cannot-open',
    'STO-4',
    aroundOpen(({ open, site, id }) =>
      open().catch((error: unknown) => {
        for (const { path } of generationsOf(site, id)) rmSync(path)
        throw error
      }),
    ),
    planted,
  ),
  declaring(crossProcess, 'claims-in-memory-only', 'STO-5', withoutLock),
  declaring(crossProcess, 'owner-outlives-its-process', 'STO-5', lockFile),

  mutant(
    'only-logs-failed-append',
    'HND-13',
    { handle: (real) => ({ append: (...args) => unless('Error', real.append(...args), () => {}) }) },
    files,
  ),
  mutant('counts-failed-batch', 'HND-5', countsFailedBatch, files),
  mutant(
    'flush-throws-first-failure',
    'API-16',
    {
      service: (real) => ({
        flush: () => real.flush().catch(({ errors }: AggregateError) => Promise.reject(errors[0])),
      }),
    },
    files,
  ),

  ...liveMutants,

  {
    name: 'provides-under-another-name',
    rule: 'MNT-1',
    adapter() {
      const real = alteredReference('provides-under-another-name', [], { reveals: 'nothing' })
      const mount = async (site: Site) => {
        const mounted = await real.mount(site)
        return { ...mounted, context: { persistence: mounted.persistence } }
      }
      return { ...real, mount }
    },
  },
  declaring(
    { errorClasses },
    'defines-its-own-error-classes',
    'ERR-1',
    throwing((error) => Object.assign(named(error.name, error.message), error)),
  ),
]
