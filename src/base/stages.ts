// The names of staged files. Each says which process made it, so that a later run can remove what a killed one left.

import { dirname, join } from 'node:path'
import { fs } from './builtins.ts'

const STAGE_NAME = /^\.dsh-stage\.(?<host>[\w-]*)\.(?<pid>\d+)\.[\da-f-]{36}(\.old)?$/
/** A stage lives for moments. This old, it is stale whoever made it: another machine, or a process whose id is reused. */
const MAX_AGE_MS = 60 * 60 * 1000

const swept = new Set<string>()

/** A new name in the folder of `path`. No reader of logs, fixtures or reports takes it for one. */
export function stageBeside(path: string): string {
  return join(dirname(path), `.dsh-stage.${host()}.${process.pid}.${crypto.randomUUID()}`)
}

/** Never rejects, and never takes the stage of a process that may be alive. Each thread looks into a folder once. */
export async function removeStaleStages(folder: string): Promise<void> {
  if (swept.has(folder)) return
  swept.add(folder)
  const names = await fs.promises.readdir(folder).catch(() => [])
  const removals = names.flatMap((name) => {
    const maker = STAGE_NAME.exec(name)?.groups
    return maker ? removeIfStale(join(folder, name), maker.host === host() ? Number(maker.pid) : undefined) : []
  })
  await Promise.allSettled(removals)
}

/** `pid` is absent for another machine's process. */
async function removeIfStale(stage: string, pid: number | undefined): Promise<void> {
  const age = Date.now() - (await fs.promises.lstat(stage)).ctimeMs
  const hasEnded = pid === process.pid ? age > process.uptime() * 1000 : pid !== undefined && !isAlive(pid)
  if (hasEnded || age > MAX_AGE_MS) await fs.promises.unlink(stage)
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH'
  }
}

function host(): string {
  return process
    .getBuiltinModule('node:os')
    .hostname()
    .replaceAll(/[^\w-]/g, '_')
    .slice(0, 64)
}
