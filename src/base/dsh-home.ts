// The folder in which DSH keeps a user's sessions and profiles.

import { homedir } from 'node:os'
import { join } from 'node:path'

/** As in DSH, a blank `DSH_HOME` is unset, and `~` alone or before a slash is the user's home. */
export function dshHome(): string {
  const { DSH_HOME: given = '' } = process.env
  const home = given.trim() === '' ? '~/.dsh' : given
  return /^~($|[/\\])/.test(home) ? join(homedir(), home.slice(2)) : home
}
