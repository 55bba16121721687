import { existsSync, readFileSync } from 'node:fs'

export function isRunning(pid: string | number) {
  try {
    process.kill(Number(pid), 0)
    // In a container with no init, an orphan that has died is never reaped.
    return !existsSync('/proc') || !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ')
  } catch {
    // ESRCH or ENOENT: it is gone.
    return false
  }
}
