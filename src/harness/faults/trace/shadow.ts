// A copy of a storage, on which the traced calls are made again, one at a time, for the journal to look at.

import fs from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { isWithin } from '../../../base/paths.ts'
import { rawPath } from '../crash/names.ts'

/** The journal keeps every version of every file in memory. */
export const LARGEST_FILE = 2 ** 24

/** The trace does not show what became of the storage. The message ends the sentence "The provider ...". */
export class Unmodelled extends Error {}

/** What `open` made, and `dup` and `fork` share. */
export interface OpenedFile {
  path: string
  position: number
  appends: boolean
  /** Opened with `O_SYNC` or `O_DSYNC`. */
  syncs: boolean
}

/** Takes the paths of the real storage. */
export class Shadow {
  private readonly root: string
  private readonly copy: string
  private readonly descriptors = new Map<OpenedFile, number>()

  constructor(root: string, copy: string) {
    this.root = root
    this.copy = copy
  }

  descriptorOf(file: OpenedFile): number | undefined {
    return this.descriptors.get(file)
  }

  open(file: OpenedFile, { mutates, creates, truncates }: Record<'mutates' | 'creates' | 'truncates', boolean>): void {
    const { O_RDONLY, O_RDWR, O_CREAT, O_TRUNC, O_NOFOLLOW } = fs.constants
    const flags = (mutates ? O_RDWR : O_RDONLY) | (creates ? O_CREAT : 0) | (truncates ? O_TRUNC : 0)
    this.descriptors.set(file, fs.openSync(this.at(file.path), flags | O_NOFOLLOW))
  }

  /** Without a position, at the end. */
  write(file: OpenedFile, data: Buffer, position = this.sizeOf(file)): void {
    requireSmall(position + data.length)
    fs.writeSync(this.descriptors.get(file)!, data, 0, data.length, position)
  }

  read(file: OpenedFile, length: number, position: number): Buffer {
    const data = Buffer.alloc(length)
    fs.readSync(this.descriptors.get(file)!, data, { position })
    return data
  }

  sizeOf(file: OpenedFile): number {
    return fs.fstatSync(this.descriptors.get(file)!).size
  }

  resize(file: OpenedFile, size: number): void {
    requireSmall(size)
    fs.ftruncateSync(this.descriptors.get(file)!, size)
  }

  mkdir(path: string): void {
    fs.mkdirSync(this.at(path), { recursive: true })
  }

  link(from: string, path: string): void {
    fs.linkSync(this.at(from), this.at(path))
  }

  symlink(target: string, path: string): void {
    fs.symlinkSync(rawPath(target), this.at(path))
  }

  rename(from: string, path: string): void {
    fs.renameSync(this.at(from), this.at(path))
  }

  remove(path: string): void {
    const place = this.at(path)
    if (fs.lstatSync(place).isDirectory()) fs.rmdirSync(place)
    else fs.unlinkSync(place)
  }

  close(): void {
    for (const descriptor of this.descriptors.values()) fs.closeSync(descriptor)
  }

  private at(path: string): string | Buffer {
    const place = join(this.copy, relative(this.root, path))
    const parent = place === this.copy ? place : fs.realpathSync.native(rawPath(dirname(place)))
    if (!isWithin(parent, this.copy)) throw new Unmodelled('writes through a link that leads out of its storage')
    return rawPath(place)
  }
}

export function requireSmall(size: number): void {
  if (size > LARGEST_FILE) throw new Unmodelled(`keeps a file of more than ${LARGEST_FILE / 2 ** 20} MiB`)
}
