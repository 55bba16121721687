// Publishes a migrated log beside its source: stage, sync, verify, recheck, link without overwriting, sync, reread.

import { basename, dirname, join } from 'node:path'
import { loadCrypto } from '../../base/builtins.ts'
import type { SessionHeader } from '../../formats/kernel/model.ts'
import { errnoOf, systemError } from '../../logs/bytes/errors.ts'
import { generationFileName, migrationStageName } from '../../logs/bytes/layout.ts'
import type { ByteSource } from '../../logs/bytes/source.ts'
import { type LogOutput, streamLog } from '../../logs/bytes/stream.ts'
import type { LogFile, OpenPolicy } from '../../logs/open/policy.ts'
import { verifySuccessor } from '../../logs/open/successor.ts'
import type { Disk, FileState } from './disk.ts'
import { explainReadOnly, TargetConflictError } from './failures.ts'

export interface StagedContent {
  size: number
  digest: string
}

/** Verifies a stage elsewhere, while `writing` fills it. Gives the digest of the bytes that passed, if all did. */
export type Follower = (stage: LogFile, header: SessionHeader, writing: Promise<unknown>) => Promise<string | undefined>

/** One successor on its way. Whoever makes one calls `discard`. It never changes or removes a generation. */
export class Successor {
  readonly file: LogFile
  private readonly disk: Disk
  private readonly policy: OpenPolicy
  private readonly header: SessionHeader
  private readonly stage: LogFile

  constructor(disk: Disk, policy: OpenPolicy, { path, compression }: LogFile, header: SessionHeader) {
    const version = policy.catalog.currentVersion
    const stageName = migrationStageName(loadCrypto().randomBytes(8).toString('hex'), compression)
    this.disk = disk
    this.policy = policy
    this.header = header
    this.file = { path: join(dirname(path), generationFileName(version, compression)), version, compression }
    this.stage = { ...this.file, path: join(dirname(path), stageName) }
  }

  /** Stages, syncs and verifies the header and the rows that `addRows` adds. */
  async write(cut: number, addRows: (output: LogOutput) => Promise<void>, follow?: Follower): Promise<StagedContent> {
    const { disk, policy, stage, header } = this
    const writing = stageLog(disk, stage, async (output) => {
      output.add(policy.catalog.encodeCurrentHeader(header, cut))
      await addRows(output)
    })
    const following = follow?.(stage, header, writing)
    try {
      const content = await writing
      const state = await disk.stateOf(stage.path)
      const [passed, stored] = await Promise.all([following, following && digestOf(disk.bytes(state))])
      // What has not passed elsewhere is verified here, which tells why.
      const reread = passed === content.digest ? stored : verifiedDigest(policy, stage, header, disk.bytes(state))
      if ((await reread) === content.digest) return content
      throw systemError('EIO', `${stage.path} does not hold what was written to it`)
    } catch (error) {
      await following
      throw this.explained(error)
    }
  }

  async commit(content: StagedContent): Promise<void> {
    await commit(this.disk, this.stage.path, this.file.path, content).catch((error: unknown) => {
      throw this.explained(error)
    })
  }

  discard(): Promise<void> {
    return this.disk.discard(this.stage.path)
  }

  private explained(error: unknown): unknown {
    return explainReadOnly(error, this.header.id, dirname(this.file.path))
  }
}

/** Writes and syncs a new file of the rows that `produce` adds. A failure leaves none. */
export async function stageLog(
  disk: Disk,
  { path, compression }: Pick<LogFile, 'path' | 'compression'>,
  produce: (output: LogOutput) => Promise<void>,
): Promise<StagedContent> {
  const written = new Digest()
  await disk.create(path, written.of(streamLog(compression, produce)))
  return written.finish()
}

/** Rejects as `verifySuccessor` does. */
export async function verifiedDigest(
  policy: OpenPolicy,
  stage: LogFile,
  header: SessionHeader,
  source: ByteSource,
): Promise<string> {
  const read = new Digest()
  await verifySuccessor(policy, stage, header, read.of(source))
  return read.finish().digest
}

async function commit(disk: Disk, stage: string, target: string, content: StagedContent): Promise<void> {
  try {
    await disk.platform.install(stage, target)
  } catch (error) {
    if (errnoOf(error) !== 'EEXIST') throw error
    await checkRival(disk, target, content)
  }
  await disk.platform.syncDirectory(dirname(target))
  const extent: Pick<FileState, 'path' | 'size'> = { path: target, size: content.size }
  if ((await digestOf(disk.bytes(extent))) !== content.digest)
    throw new TargetConflictError(target, 'its bytes are not the staged ones')
}

async function checkRival(disk: Disk, target: string, { size }: StagedContent): Promise<void> {
  const names = await disk.fs.readdir(dirname(target))
  if (!names.includes(basename(target))) throw new TargetConflictError(target, 'its name is spelled in another case')
  const stats = await disk.fs.lstat(target)
  if (!stats.isFile()) throw new TargetConflictError(target, 'it is not a regular file')
  if (stats.size !== size) throw new TargetConflictError(target, `it has ${stats.size} bytes where ${size} were staged`)
}

/** Takes the measure of bytes as they pass. */
class Digest {
  private readonly hash = loadCrypto().createHash('sha256')
  private size = 0

  add(bytes: Buffer): Buffer {
    this.hash.update(bytes)
    this.size += bytes.length
    return bytes
  }

  async *of(source: ByteSource): AsyncGenerator<Buffer> {
    for await (const bytes of source) yield this.add(bytes)
  }

  finish(): StagedContent {
    return { size: this.size, digest: this.hash.digest('hex') }
  }
}

async function digestOf(source: ByteSource): Promise<string> {
  const read = new Digest()
  for await (const bytes of source) read.add(bytes)
  return read.finish().digest
}
