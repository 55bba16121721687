// Takes a repair back. What is left to do is read from the disk, so a run that was stopped, of either kind, is finished.

import fs from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { ifPresent } from '../../logs/bytes/errors.ts'
import { decodeSessionId, generationsAmong, keptName } from '../../logs/bytes/layout.ts'
import { type HashedFile, readRecord, recordName, recordsAmong, type RepairRecord } from '../../logs/repair-record.ts'
import type { RepairDetails } from '../../report/details/store.ts'
import type { Finding, Result } from '../../report/model.ts'
import { stopsEverything } from '../audit/store-faults.ts'
import { fileId, type StoredSession, type Stray } from '../audit/store.ts'
import { repairFinding } from './codes.ts'
import * as files from './files.ts'
import { repairResult, stoppedResult, Unrepairable } from './outcomes.ts'

/** Newest first, as far back as the session has not gone on. */
export async function undoSession(root: string, session: StoredSession): Promise<Result<RepairDetails>> {
  const { id, otherNames } = session
  const undone: number[] = []
  const remarks: Finding[] = []
  try {
    for (const ordinal of recordsAmong(otherNames)) {
      await undoRecord(root, session, ordinal)
      undone.push(ordinal)
    }
  } catch (error) {
    if (undone.length === 0 || !(error instanceof Unrepairable)) return stoppedResult(id, error, [], {})
    const message = 'the last repair was undone, but an earlier one cannot be'
    remarks.push(...error.reasons.map((reason): Finding => ({ ...reason, message, severity: 'warning' })))
  }
  return repairResult(id, remarks, undone.length > 0 ? { outcome: 'undone' } : {})
}

/** What is no session has no repair. But a directory that cannot be read may hold one. */
export function undoStray(stray: Stray): Result<RepairDetails> {
  if (stray.kind !== 'unreadable' || !stopsEverything(stray)) return repairResult(stray.id, [], {})
  const message = `the directory cannot be read (${stray.errno})`
  return repairResult(stray.id, [repairFinding('repair-failed', { message })], { outcome: 'not-repairable' })
}

async function undoRecord(root: string, session: StoredSession, ordinal: number): Promise<void> {
  const { directory } = session
  const record = readRecord(directory, ordinal)
  if (typeof record === 'string') {
    const message = `the record of the repair cannot be trusted: ${record}`
    throw new Unrepairable([repairFinding('record-unusable', { message, file: fileId(session, recordName(ordinal)) })])
  }
  const faults = await files.accessFaults(session, [record.log.name])
  if (faults.length > 0) throw new Unrepairable(faults)
  const setAside = record.setAside.map((file) => ({
    ...file,
    directory: file.project === undefined ? directory : join(root, file.project, basename(directory)),
  }))
  const places = new Set([directory])
  for (const file of setAside) if (await ifPresent(fs.stat(file.directory))) places.add(file.directory)
  await files.withLeases([...places], async () => {
    const steps = await stepsBack(
      session,
      record,
      setAside,
      files.cachePath(root, decodeSessionId(basename(directory))!),
    )
    for (const step of steps) await step()
    await files.remove(join(directory, recordName(ordinal)))
  })
}

/** Throws `Unrepairable` unless every step can be taken. */
async function stepsBack(
  session: StoredSession,
  { log, source, replaced, cache }: RepairRecord,
  setAside: (HashedFile & { directory: string })[],
  cachePath: string,
): Promise<(() => Promise<unknown>)[]> {
  const { directory } = session
  const hashAt = (name: string, place = directory) => ifPresent(files.sha256Of(join(place, name)))
  const kept = ({ name, sha256 }: HashedFile, place = directory) => join(place, keptName(name, sha256))
  const isKept = async (file: HashedFile, place = directory) =>
    (await hashAt(basename(kept(file)), place)) === file.sha256
  const refuse = (code: 'session-went-on' | 'original-missing', name: string, place = directory): never => {
    const message = place === directory ? undefined : `${name} cannot be brought back in ${basename(dirname(place))}`
    throw new Unrepairable([repairFinding(code, { ...(message && { message }), file: fileId(session, name) })])
  }

  const logHash = await hashAt(log.name)
  const isInEffect = source !== undefined && logHash === log.sha256
  const isOwn = (name: string) => setAside.some((file) => file.name === name && file.directory === directory)
  const [highest] = generationsAmong(await fs.readdir(directory)).filter(({ name }) => !isOwn(name))
  const isOvertaken = highest !== undefined && highest.version > generationsAmong([log.name])[0]!.version
  if (isOvertaken) refuse('session-went-on', highest.name)
  if (!isInEffect && logHash !== (source ? replaced : log)?.sha256) refuse('session-went-on', log.name)

  const steps: (() => Promise<unknown>)[] = []
  for (const file of setAside.toReversed()) {
    const present = await hashAt(file.name, file.directory)
    if (present === file.sha256) continue
    if (present || !(await isKept(file, file.directory))) refuse('original-missing', file.name, file.directory)
    steps.push(() => files.rename(kept(file, file.directory), join(file.directory, file.name)))
  }
  const logPath = join(directory, log.name)
  if (isInEffect) {
    if (replaced && !(await isKept(replaced))) refuse('original-missing', basename(kept(replaced)))
    const isInPlace = source.name !== log.name && !isOwn(source.name)
    if (isInPlace && (await hashAt(source.name)) !== source.sha256) refuse('original-missing', source.name)
    steps.push(
      () => files.remove(cachePath),
      () => (replaced ? files.rename(kept(replaced), logPath) : files.remove(logPath)),
    )
  } else if (replaced) steps.push(() => files.remove(kept(replaced)))
  if (cache && (await isKept(cache))) {
    steps.push(
      () => ifPresent(files.copy(kept(cache), cachePath, cache.sha256)),
      () => files.remove(kept(cache)),
    )
  }
  return steps
}
