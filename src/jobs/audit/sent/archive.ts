// Unpacks the logs of a zip to a temporary folder. No path there comes from the archive: folders and files are numbered,
// and a generation is given the name that its version and encoding have.

import { tmpdir } from 'node:os'
import { join, posix } from 'node:path'
import type { Entry, ZipFile } from 'yauzl'
import { fs } from '../../../base/builtins.ts'
import { groupBy } from '../../../base/collections.ts'
import { CannotRunError } from '../../../base/job.ts'
import { ownTrouble } from '../../../base/own-trouble.ts'
import { DATABASE_FOLDER } from '../../../logs/bytes/database.ts'
import { generationFileName, generationsAmong } from '../../../logs/bytes/layout.ts'
import { resolveLimits } from '../../../logs/bytes/limits.ts'
import { startsWith } from '../../../logs/bytes/sniff.ts'
import type { StoreOptions } from '../survey.ts'
import { isAttachment, isDatabaseFile, type SentFile } from './files.ts'

const ZIP_MAGIC = Buffer.from('PK')
const MOST_ENTRIES = 100_000
/** Also what the Finder adds for each file. */
const NO_LOG = /\/$|(^|\/)(__MACOSX\/|\._)/

export function isZip(path: string): Promise<boolean> {
  return startsWith(path, ZIP_MAGIC)
}

/** The files last until `use` settles. Throws `CannotRunError` for a zip that is damaged, encrypted or too large. */
export async function withUnzipped<Value>(
  path: string,
  options: StoreOptions,
  use: (files: SentFile[]) => Promise<Value>,
): Promise<Value> {
  const folder = await fs.promises.mkdtemp(join(tmpdir(), 'dsh-conformance-zip-'))
  try {
    const files = await unzip(path, folder, options).catch((cause: unknown) => {
      options.signal?.throwIfAborted()
      throw (
        ownTrouble(cause) ?? new CannotRunError(`Cannot read the zip ${path}: ${(cause as Error).message}`, { cause })
      )
    })
    return await use(files)
  } finally {
    await fs.promises.rm(folder, { recursive: true, force: true })
  }
}

async function unzip(path: string, folder: string, { limits, signal }: StoreOptions): Promise<SentFile[]> {
  const { default: yauzl } = await import('yauzl')
  const zip = await yauzl.openPromise(path, { autoClose: false })
  try {
    if (zip.entryCount > MOST_ENTRIES) throw new Error(`it has more entries than the limit of ${MOST_ENTRIES}`)
    const all: Entry[] = []
    for await (const entry of zip.eachEntry()) all.push(entry)
    const logs = logsAmong(all)
    const { maxFrameBytes } = resolveLimits(limits)
    // The library fails on an entry that is longer than it declares.
    if (logs.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0) > maxFrameBytes) {
      throw new Error(`its logs hold more than the limit of ${maxFrameBytes} bytes. Raise it with --max-frame-bytes`)
    }
    const files = all
      .filter(({ fileName }) => isDatabaseFile(fileName))
      .map(({ fileName }) => ({ name: fileName, path }))
    for (const [number, entries] of [...groupBy(logs, ({ fileName }) => posix.dirname(fileName)).values()].entries()) {
      await fs.promises.mkdir(join(folder, String(number)))
      for (const [index, entry] of entries.entries()) {
        const [log] = generationsAmong([posix.basename(entry.fileName)])
        const target = join(
          folder,
          String(number),
          log ? generationFileName(log.version, log.compression) : String(index),
        )
        await unpack(zip, entry, target, signal)
        files.push({ name: posix.normalize(entry.fileName), path: target })
      }
    }
    return files
  } finally {
    zip.close()
  }
}

function logsAmong(entries: readonly Entry[]): Entry[] {
  const named = entries.filter(({ fileName }) => /\.(jsonl|zstd?)\b[^/]*$/i.test(fileName) && !NO_LOG.test(fileName))
  const byFolder = groupBy(named, ({ fileName }) => posix.dirname(fileName))
  const namesIn = (folder: string) => (byFolder.get(folder) ?? []).map(({ fileName }) => posix.basename(fileName))
  return named.filter(({ fileName }) => {
    const folders = fileName.split('/').slice(0, -1)
    const isAttached = (folder: string, depth: number) =>
      isAttachment(folder, () => namesIn(folders.slice(0, depth).join('/') || '.'))
    return !folders.includes(DATABASE_FOLDER) && !folders.some(isAttached)
  })
}

async function unpack(zip: ZipFile, entry: Entry, target: string, signal: AbortSignal | undefined): Promise<void> {
  if (entry.isEncrypted()) throw new Error('it is encrypted. Unpack it, and audit the folder')
  const [{ pipeline }, { crc32 }] = await Promise.all([import('node:stream/promises'), import('node:zlib')])
  let checksum = 0
  async function* summed(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      checksum = crc32(chunk, checksum)
      yield chunk
    }
  }
  await pipeline(await zip.openReadStreamPromise(entry), summed, fs.createWriteStream(target, { flags: 'wx' }), {
    signal,
  })
  // The library leaves this out. Damage on the way here must not be blamed on the log.
  if (checksum !== entry.crc32) throw new Error('a log in it fails its checksum. Ask for the zip again')
}
