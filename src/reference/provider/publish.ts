// Publishes a migrated log beside its source: stage, sync, verify, recheck, link without overwriting, sync, reread.

import type { Hash } from 'node:crypto'
import { basename, dirname, join } from 'node:path'
import { loadCrypto } from '../../base/builtins.ts'
import type { SessionEvent, SessionHeader } from '../../formats/kernel/model.ts'
import { errnoOf, systemError } from '../../logs/bytes/errors.ts'
import { generationFileName, migrationStageName } from '../../logs/bytes/layout.ts'
import { type LogOutput, streamLog } from '../../logs/bytes/stream.ts'
import type { LogFile, OpenPolicy } from '../../logs/open/policy.ts'
import { verifySuccessor } from '../../logs/open/successor.ts'
import type { Disk, FileState } from './disk.ts'
import { explainReadOnly, TargetConflictError } from './failures.ts'

interface MigratedLog {
  file: LogFile
  header: SessionHeader
  inheritedEventCount: number
  events: readonly SessionEvent[]
}

export interface StagedContent {
  size: number
  digest: string
}

/** Nothing is published if `beforeCommit` throws. Leaves no stage, and never changes or removes a generation. */
export async function publish(
  disk: Disk,
  policy: OpenPolicy,
  log: MigratedLog,
  beforeCommit: () => Promise<void>,
): Promise<{ file: LogFile; size: number }> {
  const { compression } = log.file
  const version = policy.catalog.currentVersion
  const directory = dirname(log.file.path)
  const file = { path: join(directory, generationFileName(version, compression)), version, compression }
  const stageName = migrationStageName(loadCrypto().randomBytes(8).toString('hex'), compression)
  const stage = { ...file, path: join(directory, stageName) }
  try {
    const content = await writeStage(disk, policy, log, stage)
    await beforeCommit()
    await commit(disk, stage.path, file.path, content)
    return { file, size: content.size }
  } catch (error) {
    throw explainReadOnly(error, log.header.id, directory)
  } finally {
    await disk.discard(stage.path)
  }
}

async function writeStage(disk: Disk, policy: OpenPolicy, log: MigratedLog, stage: LogFile): Promise<StagedContent> {
  const { catalog } = policy
  const content = await stageLog(disk, stage, async (output) => {
    output.add(catalog.encodeCurrentHeader(log.header, log.inheritedEventCount))
    for await (const event of output.paced(log.events)) output.add(catalog.encodeCurrentEvent(event))
  })
  const reread = loadCrypto().createHash('sha256')
  await verifySuccessor(policy, stage, log.header, hashing(disk.bytes(await disk.stateOf(stage.path)), reread))
  if (reread.digest('hex') === content.digest) return content
  throw systemError('EIO', `${stage.path} does not hold what was written to it`)
}

/** Writes and syncs a new file of the rows that `produce` adds. A failure leaves none. */
export async function stageLog(
  disk: Disk,
  { path, compression }: Pick<LogFile, 'path' | 'compression'>,
  produce: (output: LogOutput) => Promise<void>,
): Promise<StagedContent> {
  const hash = loadCrypto().createHash('sha256')
  await disk.create(path, hashing(streamLog(compression, produce), hash))
  return { size: (await disk.stateOf(path)).size, digest: hash.digest('hex') }
}

async function commit(disk: Disk, stage: string, target: string, content: StagedContent): Promise<void> {
  try {
    await disk.platform.install(stage, target)
  } catch (error) {
    if (errnoOf(error) !== 'EEXIST') throw error
    await checkRival(disk, target, content)
  }
  await disk.platform.syncDirectory(dirname(target))
  const committed = await digestOf(disk, { path: target, size: content.size })
  if (committed !== content.digest) throw new TargetConflictError(target, 'its bytes are not the staged ones')
}

async function checkRival(disk: Disk, target: string, { size }: StagedContent): Promise<void> {
  const names = await disk.fs.readdir(dirname(target))
  if (!names.includes(basename(target))) throw new TargetConflictError(target, 'its name is spelled in another case')
  const stats = await disk.fs.lstat(target)
  if (!stats.isFile()) throw new TargetConflictError(target, 'it is not a regular file')
  if (stats.size !== size) throw new TargetConflictError(target, `it has ${stats.size} bytes where ${size} were staged`)
}

async function* hashing(source: AsyncIterable<Buffer>, hash: Hash): AsyncGenerator<Buffer> {
  for await (const bytes of source) {
    hash.update(bytes)
    yield bytes
  }
}

async function digestOf(disk: Disk, extent: Pick<FileState, 'path' | 'size'>): Promise<string> {
  const hash = loadCrypto().createHash('sha256')
  for await (const bytes of disk.bytes(extent)) hash.update(bytes)
  return hash.digest('hex')
}
