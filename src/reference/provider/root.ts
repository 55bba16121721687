// Finds logs under a root by their names alone, and holds the root to one encoding.

import { join } from 'node:path'
import { gather } from '../../base/threads/gather.ts'
import type { Compression } from '../../contract/adapter.ts'
import { ifPresent } from '../../logs/bytes/errors.ts'
import { encodeSessionId, generationsAmong } from '../../logs/bytes/layout.ts'
import { type Folder, folderOf } from '../../logs/bytes/walk.ts'
import type { LogFile } from '../../logs/open/policy.ts'
import type { FileSystem } from './platform/platform.ts'

/** Above the coarsest file clock's tick. Within one, a directory could change again and keep its time. */
const SETTLING_SECONDS = 3

interface ProjectListing {
  ctimeMs: number
  /** When that time was first seen, by our own clock, since the file system's may be skewed. */
  since: number
  /** Kept only once the time has stood long enough to be trusted. */
  directories?: string[]
}

export class StoreRoot {
  readonly path: string
  readonly compression: Compression
  private readonly fs: FileSystem
  private readonly listings = new Map<string, ProjectListing>()
  private isKnownUnmixed = false

  constructor(fs: FileSystem, path: string, compression: Compression) {
    this.fs = fs
    this.path = path
    this.compression = compression
  }

  /** The highest generation of a session, in whichever project it is. Whoever names the projects answers for the rest of the root. */
  async find(id: string, projects?: readonly string[]): Promise<LogFile | undefined> {
    if (!projects) await this.assertOneEncoding()
    const name = encodeSessionId(id)
    const [log, duplicate] = await gather(projects ?? (await this.projects()), (project) =>
      this.highestIn(join(project, name)),
    )
    if (log && duplicate)
      throw new Error(`session "${id}" has a duplicate: it is both ${log.path} and ${duplicate.path}`)
    return log
  }

  async sessionDirectories(): Promise<string[]> {
    return (await this.sessionDirectoriesByProject()).flat()
  }

  /** A project that is known not to have changed gives the very array that it gave before. */
  async sessionDirectoriesByProject(): Promise<string[][]> {
    return gather(await this.projects(), (project) => ifPresent(this.sessionsIn(project)))
  }

  async highestIn(directory: string): Promise<LogFile | undefined> {
    return (await this.generationsIn(directory))[0]
  }

  /** Highest first. */
  async generationsIn(directory: string): Promise<LogFile[]> {
    const names = (await ifPresent(this.fs.readdir(directory))) ?? []
    return generationsAmong(names).map(({ name, version, compression }) => {
      const path = join(directory, name)
      if (compression === this.compression) return { path, version, compression }
      const conflict = `but this backend is configured for compression "${this.compression}"`
      throw new Error(`${path} has compression "${compression}", ${conflict}; a root holds one encoding`)
    })
  }

  /** Once it has held, later arrivals are caught by `list` and by calls on their own ids. */
  private async assertOneEncoding(): Promise<void> {
    if (!this.isKnownUnmixed) await gather(await this.sessionDirectories(), (directory) => this.highestIn(directory))
    this.isKnownUnmixed = true
  }

  private async projects(): Promise<string[]> {
    return (await ifPresent(this.folderAt(this.path)))?.directories ?? []
  }

  /** Each migration looks for children in every project, so a project that has not changed is not listed again. */
  private async sessionsIn(project: string): Promise<string[]> {
    const { ctimeMs } = await this.fs.stat(project)
    const known = this.listings.get(project)
    const listing: ProjectListing = known?.ctimeMs === ctimeMs ? known : { ctimeMs, since: process.uptime() }
    if (listing.directories) return listing.directories
    this.listings.set(project, listing)
    const isSettled = process.uptime() - listing.since > SETTLING_SECONDS

    const { directories, flatLogs } = await this.folderAt(project)
    if (flatLogs[0]) throw new Error(`${flatLogs[0]} is in the unsupported flat-file layout; move it out of the root`)
    if (isSettled) listing.directories = directories
    return directories
  }

  private async folderAt(path: string): Promise<Folder> {
    return folderOf(path, await this.fs.readdir(path, { withFileTypes: true }))
  }
}
