// Ending a child process together with whatever it started.

import { type ChildProcess, spawn } from 'node:child_process'

/** On POSIX the child must lead a process group, which `detached` arranges. */
export function killTree({ pid }: ChildProcess): void {
  if (pid === undefined) return
  if (process.platform === 'win32') return void spawn('taskkill', ['/pid', `${pid}`, '/t', '/f'], { stdio: 'ignore' })
  try {
    process.kill(-pid, 'SIGKILL')
  } catch {
    // ESRCH: the whole group is gone already.
  }
}
