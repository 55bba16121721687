import { execFileSync } from 'node:child_process'

/** The interpreter itself. A version manager's `python3` is a script that takes longer than a port does. */
export const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim()
