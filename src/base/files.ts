// The one way to write a file that outlives the run: it is staged beside its place and put there in one step, so that
// a full disk or a kill leaves what was there before.

import type { Stats } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { fs } from './builtins.ts'
import { removeStaleStages, stageBeside } from './stages.ts'

export interface FileToWrite {
  path: string
  /** Pieces are written as they come. */
  content: string | Uint8Array | Iterable<Uint8Array>
  /** Fail with EEXIST if anything has the name, even a link that leads nowhere. */
  createOnly?: boolean
  /** Add to the end of a file that others write to as well. That cannot be taken back. */
  append?: boolean
  /** For a new file. One that is replaced keeps its own. */
  mode?: number
}

interface Staged extends FileToWrite {
  stage: string
  existing: Stats | undefined
}

type Undo = () => Promise<unknown>

const MAX_LINKS = 40
/** Such as `/dev/stdout` leads to. It names an open descriptor, even if a regular file is behind it. */
const DESCRIPTOR = /^\/(dev|proc\/.+)\/fd\/\d+$/

/**
 * Writes all the files, with their folders, or rejects with the system's error and takes back what it did. A link stays,
 * and the file behind it is replaced. A pipe or device is written through. Without `durable`, nothing is synced.
 */
export async function writeFiles(files: readonly FileToWrite[], { durable = true } = {}): Promise<void> {
  const staged: Staged[] = []
  const streams: FileToWrite[] = []
  const undo: Undo[] = []
  try {
    for (const file of files) {
      const path = file.createOnly ? resolve(file.path) : realDestination(file.path)
      const existing = file.createOnly ? undefined : fs.statSync(path, { throwIfNoEntry: false })
      if (existing && (file.append || isStream(path))) {
        streams.push(file)
        continue
      }
      await makeFolder(dirname(path), undo)
      await removeStaleStages(dirname(path))
      staged.push({ ...file, path, existing, stage: stageBeside(path) })
      await fill(staged.at(-1)!, durable)
    }
    for (const { path, content } of streams) await fs.promises.writeFile(path, content, { flag: 'a' })
    for (const file of staged) {
      // Nothing can fail after the last, so it needs no way back.
      const back = file === staged.at(-1) ? undefined : await wayBack(file)
      await (file.createOnly ? create(file) : fs.promises.rename(file.stage, file.path))
      if (back) undo.push(back)
    }
  } catch (error) {
    await Promise.allSettled(staged.map(({ stage }) => fs.promises.unlink(stage)))
    for (const step of undo.toReversed()) await Promise.allSettled([step()])
    throw error
  } finally {
    await Promise.allSettled(staged.flatMap(({ stage }) => [stage, keptName(stage)]).map(fs.promises.unlink))
  }
  if (durable) await Promise.allSettled([...new Set(staged.map(({ path }) => dirname(path)))].map(syncFolder))
}

/** Where writing to `path` would put the bytes, through every link, though the end may not exist yet. */
export function realDestination(path: string, linksLeft = MAX_LINKS): string {
  const absolute = resolve(path)
  if (absolute === dirname(absolute)) return absolute
  const place = join(realDestination(dirname(absolute), linksLeft), basename(absolute))
  if (DESCRIPTOR.test(place) || !fs.lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink()) return place
  // This throws the system's own ELOOP.
  if (linksLeft === 0) return fs.realpathSync(place)
  return realDestination(resolve(dirname(place), fs.readlinkSync(place)), linksLeft - 1)
}

/** Whether the path leads to something other than a regular file, or to an open descriptor. Writing replaces no such thing. */
export function isStream(path: string): boolean {
  return fs.existsSync(path) && (!fs.statSync(path).isFile() || DESCRIPTOR.test(realDestination(path)))
}

/** Whether writing to one would replace the other. Not for a path that cannot be followed, to which writing fails. */
export function isSamePlace(a: string, b: string): boolean {
  try {
    return realDestination(a) === realDestination(b)
  } catch {
    return false
  }
}

async function makeFolder(folder: string, undo: Undo[]): Promise<void> {
  if (fs.existsSync(folder)) return
  await makeFolder(dirname(folder), undo)
  // Another thread may be making it too.
  if (await fs.promises.mkdir(folder, { recursive: true })) undo.push(() => fs.promises.rmdir(folder))
}

async function fill({ stage, content, mode, existing }: Staged, durable: boolean): Promise<void> {
  const file = await fs.promises.open(stage, 'wx', existing ? 0o600 : mode)
  try {
    await fs.promises.writeFile(file, content)
    if (existing) {
      // Only root may give a file away, and some file systems have neither owners nor modes.
      await Promise.allSettled([file.chown(process.getuid?.() === 0 ? existing.uid : -1, existing.gid)])
      await Promise.allSettled([file.chmod(existing.mode)])
    }
    if (durable) await file.sync()
  } finally {
    await file.close()
  }
}

function keptName(stage: string): string {
  return `${stage}.old`
}

async function wayBack({ path, stage, existing }: Staged): Promise<Undo> {
  if (!existing) return () => fs.promises.unlink(path)
  await fs.promises.link(path, keptName(stage)).catch(() => fs.promises.copyFile(path, keptName(stage)))
  return () => fs.promises.rename(keptName(stage), path)
}

/** Some file systems have no hard links. */
function create({ stage, path }: Staged): Promise<void> {
  return fs.promises.link(stage, path).catch(() => fs.promises.copyFile(stage, path, fs.constants.COPYFILE_EXCL))
}

/** Windows refuses. */
async function syncFolder(folder: string): Promise<void> {
  const handle = await fs.promises.open(folder, 'r')
  await handle.sync().finally(() => handle.close())
}
