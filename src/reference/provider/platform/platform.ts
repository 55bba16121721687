// What differs between operating systems: locking a session, and giving a file its name durably.

/** The calls of `node:fs/promises` that the provider makes. */
export type FileSystem = Pick<
  typeof import('node:fs/promises'),
  'link' | 'lstat' | 'mkdir' | 'open' | 'readdir' | 'realpath' | 'rm' | 'stat'
>

/** The kernel ends a lease when its holder dies. */
export interface Lease {
  release(): Promise<void>
}

export interface Platform {
  /** Takes the lock that DSH takes, without waiting. Nothing if someone else holds it. */
  tryLock(lockPath: string): Promise<Lease | undefined>
  /** Makes `stage` appear as `target` in one step, or rejects with `EEXIST`. The name `stage` may remain. */
  install(stage: string, target: string): Promise<void>
  /** Makes the directory's entries survive a power cut. */
  syncDirectory(path: string): Promise<void>
}
