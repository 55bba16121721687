// Parts that change what a provider finds on disk and what it leaves there.

import { createHash, randomUUID } from 'node:crypto'
import { constants, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { basename, dirname, join, relative, sep } from 'node:path'
import type { JsonObject } from '../../../src/formats/kernel/model.ts'
import { encodeText, toLines } from '../../../src/logs/bytes/encode.ts'
import { CHECKSUM_FLAG, DESCRIPTOR_OFFSET, walkFrames } from '../../../src/logs/bytes/frames.ts'
import { encodeSessionId, generationsAmong, LOCK_FILE } from '../../../src/logs/bytes/layout.ts'
import { readLines } from '../../../src/logs/bytes/reader.ts'
import { decodeFrames } from '../../../src/logs/bytes/zstd.ts'
import type { FileSystem } from '../../../src/reference/provider/platform/platform.ts'
import type { Alteration, Site } from '../reference.ts'

export interface Generation {
  path: string
  version: number
}

type Call = (...args: unknown[]) => Promise<unknown>

/** Highest first. */
export function generationsOf({ root }: Site, id: string): Generation[] {
  const projects = existsSync(root) ? readdirSync(root) : []
  return projects.flatMap((project) => generationsIn(join(root, project, encodeSessionId(id))))
}

export function generationsIn(directory: string): Generation[] {
  const names = isDirectory(directory) ? readdirSync(directory) : []
  return generationsAmong(names).map(({ name, version }) => ({ path: join(directory, name), version }))
}

export function isDirectory(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory()
}

export function versionOf(path: string): number | undefined {
  return generationsAmong([basename(path)])[0]?.version
}

/** Leaves entries out of directory listings. */
export function hiding(isHidden: (path: string, site: Site) => boolean): Alteration {
  return {
    fs: (real, site) => ({
      readdir: (async (directory: string, options: never) => {
        const entries: (string | { name: string })[] = await real.readdir(directory, options)
        return entries.filter(
          (entry) => !isHidden(join(directory, typeof entry === 'string' ? entry : entry.name), site),
        )
      }) as FileSystem['readdir'],
    }),
  }
}

/** Sends every call to another path. */
export function redirecting(redirect: (path: string, site: Site) => string): Alteration {
  return {
    fs(real, site) {
      const methods = ['open', 'stat', 'lstat', 'realpath', 'mkdir', 'readdir', 'rm', 'link'] as const
      const redirected = methods.map((method) => {
        const paths = method === 'link' ? 2 : 1
        const call: Call = (...args) =>
          (real[method] as Call)(...args.map((arg, index) => (index < paths ? redirect(String(arg), site) : arg)))
        return [method, call]
      })
      return Object.fromEntries(redirected) as Partial<FileSystem>
    },
  }
}

/** Gives other names on disk to the projects (depth 0), the sessions (1) or their files (2). */
export function naming(depth: 0 | 1 | 2, rename: (name: string) => string): Alteration {
  return redirecting((path, { root }) => {
    const segments = relative(root, path).split(sep)
    const name = segments[depth]
    return name && segments[0] !== '..' ? join(root, ...segments.with(depth, rename(name))) : path
  })
}

/** Each instance locks files that no other knows of. */
export function withoutLock({ scratchDir }: Site): Alteration {
  const instance = randomUUID()
  return redirecting((path) => (basename(path) === LOCK_FILE ? join(scratchDir, digest(instance + path)) : path))
}

function digest(content: Buffer | string): string {
  return createHash('sha256').update(content).digest('hex')
}

/** Shows the provider's reader other bytes than a generation has, which makes it as lenient or strict as they are. */
export function seeingBytes(alter: (bytes: Buffer, path: string, site: Site) => Buffer | Promise<Buffer>): Alteration {
  async function standIn(path: string, site: Site): Promise<string> {
    if (versionOf(path) === undefined || !statSync(path, { throwIfNoEntry: false })?.isFile()) return path
    const bytes = readFileSync(path)
    const altered = await alter(bytes, path, site)
    if (altered.equals(bytes)) return path
    const copy = join(site.scratchDir, digest(altered))
    if (!existsSync(copy)) writeFileSync(copy, altered)
    return copy
  }
  const isReading = (flags: unknown): boolean =>
    flags === 'r' || (typeof flags === 'number' && (flags & (constants.O_WRONLY | constants.O_RDWR)) === 0)
  return {
    fs: (real, site) => ({
      stat: (async (path: string, options: never) =>
        real.stat(await standIn(path, site), options)) as FileSystem['stat'],
      open: async (path, flags, mode) =>
        real.open(isReading(flags) ? await standIn(String(path), site) : path, flags, mode),
    }),
  }
}

/** As `seeingBytes`, for the text in either encoding. A file whose frames do not decode is shown as it is. */
export function seeingText(alter: (text: string, path: string) => string): Alteration {
  return seeingBytes(async (bytes, path, site) => {
    const text = await textOf(bytes, site)
    return text ? encodeWhole(alter(text, path), site) : bytes
  })
}

/** As `seeingText`, for the rows. A line that is not JSON is skipped. */
export function seeingRows(alter: (rows: JsonObject[], header: JsonObject) => JsonObject[]): Alteration {
  return seeingText((text) => {
    const [header = {}, ...rows] = parseLines(text)
    return toLines([header, ...alter(rows, header)])
  })
}

export function seeingHeader(alter: (header: JsonObject, path: string) => JsonObject): Alteration {
  return seeingText((text, path) =>
    text.replace(/^.*/, (line) => JSON.stringify(alter(parseLines(line)[0] ?? {}, path))),
  )
}

/** Alters each piece of a log as it is written. A stage is left alone, since the provider reads that back. */
export function writingBytes(alter: (bytes: Buffer, site: Site) => Buffer | Promise<Buffer>): Alteration {
  return {
    file: (real, path, site) =>
      isStage(path) ? {} : { writeFile: async (bytes) => real.writeFile(await alter(bytes as Buffer, site)) },
  }
}

export function isStage(path: string): boolean {
  return basename(path).includes('.migration.')
}

/** As `writingBytes`, for the text of each frame. It may be split into several. */
export function writingText(alter: (text: string) => string | string[]): Alteration {
  return writingBytes(async (bytes, site) => {
    const frames = site.compression === 'zstd' ? walkFrames(bytes) : [{ start: 0, end: bytes.length }]
    const texts = await Promise.all(frames.map(({ start, end }) => textOf(bytes.subarray(start, end), site)))
    return encodeParts(
      texts.flatMap((text) => alter(text ?? '')),
      site,
    )
  })
}

export async function textOf(bytes: Buffer, { compression }: Site): Promise<string | undefined> {
  return (compression === 'zstd' ? await decodeFrames(bytes) : bytes)?.toString()
}

/** The header line as one frame, and the rest as another. */
export function encodeWhole(text: string, site: Site): Promise<Buffer> {
  const bodyStart = text.indexOf('\n') + 1
  return encodeParts([text.slice(0, bodyStart), text.slice(bodyStart)].filter(Boolean), site)
}

async function encodeParts(parts: string[], { compression }: Site): Promise<Buffer> {
  return Buffer.concat(await Promise.all(parts.map((part) => encodeText(part, compression))))
}

/** Where the torn tail begins, if there is one. */
export async function tearIn(bytes: Buffer, { compression }: Site): Promise<number | undefined> {
  return (await readLines([bytes], { compression }, () => {})).torn?.offset
}

export function withoutChecksums(bytes: Buffer): Buffer {
  const frames = walkFrames(bytes).map(({ start, blocksEnd }) => {
    const frame = Buffer.from(bytes.subarray(start, blocksEnd))
    frame.writeUInt8(frame.readUInt8(DESCRIPTOR_OFFSET) & ~CHECKSUM_FLAG, DESCRIPTOR_OFFSET)
    return frame
  })
  return Buffer.concat(frames)
}

export function leaveFile(path: string, content: Buffer | string = ''): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
}

export function parseLines(text: string): JsonObject[] {
  return text
    .split('\n')
    .filter((line) => line.startsWith('{') && line.endsWith('}'))
    .map((line) => JSON.parse(line) as JsonObject)
}

export function writingRows(alter: (row: JsonObject) => JsonObject): Alteration {
  return { catalog: (real) => ({ encodeCurrentEvent: (event) => alter(real.encodeCurrentEvent(event)) }) }
}

export function writingHeader(alter: (header: JsonObject) => JsonObject): Alteration {
  return { catalog: (real) => ({ encodeCurrentHeader: (...args) => alter(real.encodeCurrentHeader(...args)) }) }
}

export const withoutTruncation: Alteration = { file: () => ({ truncate: async () => {} }) }

export const takesErrorsForAbsence: Alteration = {
  fs: (real) => ({
    readdir: ((...args: Parameters<typeof real.readdir>) =>
      real.readdir(...args).catch(() => [])) as typeof real.readdir,
  }),
}
