// The logs that an edge must carry: our corpus, generated sessions and the user's fixtures, of every older format.

import { readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import fc from 'fast-check'
import { DEFAULT_SEED } from '../../../base/job.ts'
import { packagePath } from '../../../base/own-package.ts'
import { timeoutsFor, watched, workingOn } from '../../../base/threads/watch.ts'
import { DELIVERY } from '../../../formats/delivery.ts'
import { catalogFor } from '../../../formats/kernel/any-catalog.ts'
import { membersOf } from '../../../formats/kernel/json.ts'
import { encodeWith, type Log, restoreWith } from '../../../formats/kernel/whole-log.ts'
import { referenceCatalog } from '../../../formats/reference.ts'
import { nearestTarget, NEWEST_VERSION } from '../../../formats/targets.ts'
import { sessions } from '../../../generators/index.ts'
import { optionMixes } from '../../../generators/specimens/options.ts'
import { talks } from '../../../generators/talks.ts'
import { discoverFixtures, type Fixture } from '../../gate/fixtures/discovery.ts'
import { loadFixture } from '../../gate/fixtures/read.ts'
import type { EdgeSubject } from '../subject/subject.ts'
import { attempt } from './attempt.ts'
import { type NamedLog, versionOf } from './logs.ts'

const SESSIONS_PER_FORMAT = 30

const CORPUS = packagePath('corpus')

/**
 * Whether the source format takes the log. Before v4 much of what a format demands is checked only by the edge out of
 * it, so there DSH's own edge must take the log too.
 */
export function isSound(subject: EdgeSubject, stored: Log & Pick<NamedLog, 'file'>): boolean {
  const { from, to, below } = subject
  const log = stored.file === undefined ? stored : withOwnEventsIgnored(subject, stored)
  const claimsTarget = log.rows.some(
    ({ type, data }) => type === DELIVERY && membersOf(data).sessionFormatVersion === to,
  )
  if (claimsTarget || !(versionOf(log) <= from)) return false
  const released = from < NEWEST_VERSION && catalogFor(referenceCatalog(nearestTarget(Math.max(to, 2))), [])
  const validation = versionOf(log) === from ? 'current' : 'transformed'
  return !attempt(
    () => {
      if (below) restoreWith(below, log, validation)
      if (released) restoreWith(released, log, 'transformed')
    },
    timeoutsFor({ rows: log.rows.length }),
  ).error
}

/** The chain below may be ours, which does not know the event types that a fork had added to the source format. */
function withOwnEventsIgnored({ from, below, vocabulary }: EdgeSubject, log: Log): Log {
  const known = below?.parts?.eventTypes
  if (!known || versionOf(log) !== from) return log
  const isOwn = (type: string): boolean =>
    !known.has(type) && (vocabulary.source.has(type) || vocabulary.target.has(type))
  return { ...log, rows: log.rows.map((row) => (isOwn(row.type as string) ? { ...row, ignorable: true } : row)) }
}

/** The log in the source format, as a build that writes that format would publish it. */
export function atSource({ from, below }: EdgeSubject, log: Log): Log {
  return below && versionOf(log) < from ? encodeWith(below, restoreWith(below, log, 'transformed')) : log
}

export async function ourHistory(subject: EdgeSubject, seed: number): Promise<NamedLog[]> {
  const fixtures = discoverFixtures([CORPUS], { dir: dirname(CORPUS) })
  const logs: NamedLog[] = await Promise.all(
    fixtures.map(async ({ id, path }) => ({ ...(await loadFixture(path)), name: id })),
  )
  for (let version = 0; version <= Math.min(subject.from, NEWEST_VERSION); version++) {
    // Another seed adds logs and replaces none, so that a baseline holds for every seed.
    for (const each of new Set([DEFAULT_SEED, seed])) {
      const generated = fc.sample(sessions(version, { awkward: true }), {
        seed: each + version,
        numRuns: SESSIONS_PER_FORMAT,
      })
      const [name, isExtra] = [`a generated v${version} session`, each !== DEFAULT_SEED]
      logs.push(...generated.map(({ header, rows }) => ({ header, rows, name, isExtra })))
    }
  }
  const newest = Math.min(subject.from, NEWEST_VERSION)
  logs.push(...[...talks(newest), ...optionMixes(newest)].map((talk) => ({ ...talk, isTalk: true })))
  const sound = logs.filter((log) => workingOn(log.name, () => isSound(subject, log)))
  // No generator writes a fork's format, so its native logs are made by migrating.
  const latest = subject.from > NEWEST_VERSION ? sound.filter((log) => versionOf(log) === NEWEST_VERSION) : []
  const lift = (log: Log): Log => watched('The chain below the edge', () => atSource(subject, log))
  const older = sound.filter((log) => !log.isTalk || latest.length === 0)
  return [...older, ...latest.map((log) => ({ ...log, ...lift(log), name: `${log.name}, as v${subject.from}` }))]
}

export interface LeftOut {
  id: string
  why: 'newer' | 'unsound' | 'own-events'
  /** For `own-events`: the types that nothing declares. */
  types?: string[]
}

/** Saying exactly why a fixture cannot be read, or why the source format refuses it, is the gate's job. */
export async function userLog(subject: EdgeSubject, { id, path }: Fixture): Promise<NamedLog | LeftOut> {
  const stored = await loadFixture(path).catch(() => undefined)
  if (!stored) return { id, why: 'unsound' }
  const log = { ...stored, name: id, file: id }
  if (versionOf(log) > subject.from) return { id, why: 'newer' }
  if (workingOn(id, () => isSound(subject, log))) return log
  const { vocabulary } = subject
  const required = log.rows.flatMap(({ type, ignorable }) => (ignorable ? [] : String(type)))
  const types = [...new Set(required)].filter((type) => !vocabulary.source.has(type) && !vocabulary.target.has(type))
  const knowing = { ...subject, vocabulary: { ...vocabulary, source: new Set([...vocabulary.source, ...types]) } }
  const isOwn = types.length > 0 && workingOn(id, () => isSound(knowing, log))
  return isOwn ? { id, why: 'own-events', types } : { id, why: 'unsound' }
}

/** Our fixtures with one fault each, by the code of that fault. */
export async function refusedFixtures(): Promise<{ code: string; log: Log }[]> {
  const folder = join(CORPUS, 'refused')
  const names = readdirSync(folder).filter((name) => /^v\d+-.*\.jsonl$/.test(name))
  return Promise.all(
    names.toSorted().map(async (name) => ({
      code: name.replace(/^v\d+-|\.jsonl$/g, ''),
      log: await loadFixture(join(folder, name)),
    })),
  )
}
