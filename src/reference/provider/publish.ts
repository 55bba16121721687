// Publishes a migrated log beside its source: stage, sync, verify, recheck, link without overwriting, sync, reread.

import type { Hash } from 'node:crypto'
import { basename, dirname, join } from 'node:path'
import { loadCrypto } from '../../base/builtins.ts'
import type { Catalog } from '../../formats/kernel/catalog-api.ts'
import type { SessionEvent, SessionHeader } from '../../formats/kernel/model.ts'
import { encodeText, toLines } from '../../logs/bytes/encode.ts'
import { errnoOf, systemError } from '../../logs/bytes/errors.ts'
import { generationFileName, migrationStageName } from '../../logs/bytes/layout.ts'
import type { LogFile, OpenPolicy } from '../../logs/open/policy.ts'
import { verifySuccessor } from '../../logs/open/successor.ts'
import type { Disk, FileState } from './disk.ts'
import { explainReadOnly, TargetConflictError } from './failures.ts'

/** Characters of text in one write, and so in one frame. It bounds the memory of everyone who reads the log later. */
const PIECE_LENGTH = 2 ** 21

interface MigratedLog {
  file: LogFile
  header: SessionHeader
  inheritedEventCount: number
  events: readonly SessionEvent[]
}

interface SuccessorContent {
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

async function writeStage(disk: Disk, policy: OpenPolicy, log: MigratedLog, stage: LogFile): Promise<SuccessorContent> {
  const [written, reread] = [loadCrypto().createHash('sha256'), loadCrypto().createHash('sha256')]
  await disk.create(stage.path, hashing(encode(policy.catalog, log), written))
  const state = await disk.stateOf(stage.path)
  await verifySuccessor(policy, stage, log.header, hashing(disk.bytes(state), reread))
  const digest = written.digest('hex')
  if (reread.digest('hex') === digest) return { size: state.size, digest }
  throw systemError('EIO', `${stage.path} does not hold what was written to it`)
}

async function commit(disk: Disk, stage: string, target: string, content: SuccessorContent): Promise<void> {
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

async function checkRival(disk: Disk, target: string, { size }: SuccessorContent): Promise<void> {
  const names = await disk.fs.readdir(dirname(target))
  if (!names.includes(basename(target))) throw new TargetConflictError(target, 'its name is spelled in another case')
  const stats = await disk.fs.lstat(target)
  if (!stats.isFile()) throw new TargetConflictError(target, 'it is not a regular file')
  if (stats.size !== size) throw new TargetConflictError(target, `it has ${stats.size} bytes where ${size} were staged`)
}

async function* encode(
  catalog: Catalog,
  { file, header, inheritedEventCount, events }: MigratedLog,
): AsyncGenerator<Buffer> {
  yield encodeText(toLines([catalog.encodeCurrentHeader(header, inheritedEventCount)]), file.compression)
  let text = ''
  for (const [index, event] of events.entries()) {
    text += toLines([catalog.encodeCurrentEvent(event)])
    if (text.length < PIECE_LENGTH && index < events.length - 1) continue
    yield encodeText(text, file.compression)
    text = ''
  }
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
