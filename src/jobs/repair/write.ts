// Stores a plan. Wherever this is stopped, the original bytes are on disk and DSH sees the old log or the new one:
// originals are copied and the record is written before anything that DSH reads changes.

import fs from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { ifPresent } from '../../logs/bytes/errors.ts'
import { generationsAmong, keptName } from '../../logs/bytes/layout.ts'
import { fileBytes } from '../../logs/bytes/source.ts'
import { verifySuccessor } from '../../logs/open/successor.ts'
import { encodeRecord, type HashedFile, recordName, recordsAmong, type RepairRecord } from '../../logs/repair-record.ts'
import { stageLog } from '../../reference/provider/publish.ts'
import type { StoredSession } from '../audit/store.ts'
import type { Copy, RepairContext } from './copies.ts'
import * as files from './files.ts'
import { Held } from './outcomes.ts'
import type { Plan } from './plan.ts'
import { WRITTEN_VERSION } from './target.ts'

const CACHE_NAME = 'projection-cache.json'
/** DSH appends to the current log, though an older one may have been read-only. */
const OWNER_WRITES = 0o600

/**
 * Call it before the first read. It gives a test that throws `Held` if any generation has changed since the survey
 * or since then: an old DSH takes no lease.
 */
export async function watchGenerations(places: readonly StoredSession[]): Promise<() => Promise<void>> {
  const look = async () => {
    const revisions: string[] = []
    for (const { directory, selected, otherGenerations } of places) {
      const names = generationsAmong(await fs.readdir(directory)).map(({ name }) => name)
      const surveyed = [selected, ...otherGenerations].map(({ name }) => name)
      if (String(names.sort()) !== String(surveyed.sort())) throw new Held()
      for (const name of names) revisions.push((await files.disk.stateOf(join(directory, name))).revision)
    }
    return String(revisions)
  }
  const first = await look()
  return async () => {
    if ((await look()) !== first) throw new Held()
  }
}

/** The caller holds the leases. */
export function writePlan(plan: Plan, context: RepairContext, requireUnchanged: () => Promise<void>): Promise<void> {
  const { source, header, newLog, setAside } = plan
  const { directory } = source.session
  const kept = ({ name, sha256 }: HashedFile) => join(directory, keptName(name, sha256))
  const logPath = join(directory, newLog ?? source.name)
  return files.withStage(logPath, async (stage) => {
    const cachePath = files.cachePath(context.store.root, header.id)
    const { uid, gid, mode } = (await ifPresent(fs.stat(logPath))) ?? (await fs.stat(source.content.file.path))
    const original = await hashed(source.content.file.path)
    const record: RepairRecord = {
      ...(newLog
        ? {
            log: { name: newLog, ...(await stageRepair(plan, stage, context)) },
            source: original,
            replaced: newLog === source.name ? original : await ifPresent(hashed(logPath)),
            cache: await ifPresent(hashed(cachePath, CACHE_NAME)),
          }
        : { log: { ...original, size: (await fs.stat(logPath)).size } }),
      setAside: [],
      covered: [],
      corrections: plan.corrections,
    }
    for (const { session, content } of setAside) {
      const project = session === source.session ? undefined : basename(dirname(session.directory))
      record.setAside.push({ ...(await hashed(content.file.path)), project })
    }
    for (const { name, content } of plan.covered)
      record.covered.push({ name, size: (await fs.stat(content.file.path)).size })
    const { replaced, cache } = record
    if (newLog) await files.makeLike(stage, { uid, gid, mode: replaced ? mode : mode | OWNER_WRITES })
    await requireUnchanged()
    context.signal?.throwIfAborted()

    // A copy and no link: after a kill, DSH would append to both names of a link.
    if (replaced) await files.copy(logPath, kept(replaced), replaced.sha256)
    if (cache) await files.copy(cachePath, kept(cache), cache.sha256)
    const [newest = 0] = recordsAmong(await fs.readdir(directory))
    await files.put(join(directory, recordName(newest + 1)), [encodeRecord(record)], { uid, gid, mode })
    await requireUnchanged()

    // Its rows would seed the projections at the wrong seqs.
    if (cache) await files.remove(cachePath)
    const putAside = async (isDue: (copy: Copy) => boolean) => {
      for (const [index, copy] of setAside.entries()) {
        const { name, sha256 } = record.setAside[index]!
        if (isDue(copy))
          await files.rename(copy.content.file.path, join(copy.session.directory, keptName(name, sha256)))
      }
    }
    // Other generations in its directory wait for the new log, or DSH would see an older one or none.
    const waits = ({ session, name }: Copy) => session === source.session && generationsAmong([name]).length > 0
    await putAside((copy) => !waits(copy))
    if (newLog) {
      await (replaced ? fs.rename(stage, logPath) : files.disk.platform.install(stage, logPath))
      await files.disk.platform.syncDirectory(directory)
    }
    await putAside(waits)
  })
}

/** Gives the hash and size of the stage, which has been read back as DSH would read it. */
async function stageRepair(
  { source, header, mended, isMigrated }: Plan,
  path: string,
  context: RepairContext,
): Promise<{ sha256: string; size: number }> {
  const stage = { path, version: WRITTEN_VERSION, compression: context.store.compression }
  const { digest, size } = await stageLog(files.disk, stage, (output) => {
    output.add(mended.header)
    return mended.write(
      (row) => output.add(row),
      (onRow) => source.content.read(onRow, (bytes) => output.paced(bytes)),
    )
  })
  await verifySuccessor(context.policy, stage, header, fileBytes(path), isMigrated)
  await files.requireContent(path, digest)
  return { sha256: digest, size }
}

async function hashed(path: string, name = basename(path)): Promise<HashedFile> {
  return { name, sha256: await files.sha256Of(path) }
}
