// What a run takes a store to be, and which of its entries it answers for.

import { basename } from 'node:path'
import type { JobOptions } from '../../base/job.ts'
import type { Compression } from '../../contract/adapter.ts'
import { generationsAmong } from '../../logs/bytes/layout.ts'
import { usableRecords } from '../../logs/repair-record.ts'
import type { Finding } from '../../report/model.ts'
import { storeFinding } from '../audit/codes.ts'
import { stopsEverything } from '../audit/store-faults.ts'
import { type Store, type StoredSession, storedSession } from '../audit/store.ts'
import { selectEntries } from '../audit/survey.ts'

type Selected = ReturnType<typeof selectEntries>

const generationsOf = ({ selected, otherGenerations }: StoredSession) => [selected, ...otherGenerations]
const has = (wanted: Compression) => (session: StoredSession) =>
  generationsOf(session).some(({ compression }) => compression === wanted)

/** The store as a DSH with this setting sees it. */
export function withCompression(store: Store, compression: Compression): Store {
  const sessions = store.sessions.map((session) => {
    const generations = generationsAmong(generationsOf(session).map(({ name }) => name))
    return { ...storedSession(session.id, { ...session, generations }, compression), passedOver: session.passedOver }
  })
  return { ...store, compression, sessions }
}

/** Zstandard is DSH's default, and owners unpack logs to read them. So plain needs more than a majority. */
export function isEncodingInDoubt({ compression, sessions }: Store): boolean {
  const packed = sessions.filter(has('zstd')).length
  return compression === 'none' && sessions.length - packed < 2 * packed
}

/** All the directories of one id are repaired together, so naming one of them selects the others too. */
export function selectToRepair(store: Store, options: JobOptions): Selected {
  const { selected, selection } = selectEntries(store, options)
  const names = new Set(selected.map((id) => basename(id)))
  const namesakes = store.sessions.flatMap(({ id }) => (names.has(basename(id)) ? id : []))
  return { selected: [...new Set([...selected, ...namesakes])].sort(), selection }
}

/** A directory whose log was set aside is no session any more. Naming it selects the one that has the record. */
export function selectToUndo(store: Store, options: JobOptions): Selected {
  if (store.within === undefined && !options.only?.length) return selectEntries(store, options)
  const emptied = store.sessions.flatMap((session) =>
    usableRecords(session.directory, session.otherNames)
      .flatMap(({ setAside }) => setAside.flatMap(({ project }) => project ?? []))
      .map((project) => ({ ...session, id: `${project}/${basename(session.id)}`, holder: session.id })),
  )
  const { selected, selection } = selectEntries({ ...store, sessions: [...store.sessions, ...emptied] }, options)
  const holders = new Map(emptied.map(({ id, holder }) => [id, holder]))
  return { selected: [...new Set(selected.map((id) => holders.get(id) ?? id))].sort(), selection }
}

/** For an entry that the run leaves alone, and that keeps DSH from opening any session. */
export function blockedFromOutside(store: Store, isInRun: (id: string) => boolean): Finding | undefined {
  const isMixed = has(store.compression === 'zstd' ? 'none' : 'zstd')
  const blockers = [
    ...store.sessions.filter((session) => !session.isLink && isMixed(session)),
    ...store.strays.filter(stopsEverything),
  ]
  const blocker = blockers.find(({ id }) => !isInRun(id))
  const message = `DSH opens nothing because of ${blocker?.id}, which is not part of this run`
  return blocker && storeFinding('blocked-by-store', { message })
}
