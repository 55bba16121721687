// Ending a child process together with whatever it started.

import { type ChildProcess, spawnSync } from 'node:child_process'

/** On POSIX the child must lead a process group, which `detached` arranges. */
export function killTree(child: ChildProcess): void {
  if (child.pid === undefined) return
  if (process.platform === 'win32') return killWindowsTree(child)
  try {
    process.kill(-child.pid, 'SIGKILL')
  } catch {
    // ESRCH: the whole group is gone already.
  }
}

function killWindowsTree(child: ChildProcess): void {
  // Windows soon gives the id of a process that has ended to another.
  if (child.exitCode !== null || child.signalCode !== null) return
  // Waited for, since it finds the descendants through the living child, and since this process may be exiting.
  spawnSync('taskkill', ['/pid', `${child.pid}`, '/t', '/f'], { stdio: 'ignore', windowsHide: true })
  child.kill('SIGKILL')
}
