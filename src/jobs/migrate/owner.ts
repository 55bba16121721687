// Whether this user may migrate a session. Every provider creates files that belong to whoever runs it, and that nobody
// else can read, so only the owner may.

import { dirname, join } from 'node:path'
import type { Finding } from '../../report/model.ts'
import { storeFinding } from '../audit/codes.ts'
import type { StoredSession } from '../audit/store.ts'
import { statsOf } from './source.ts'

const SUPERUSER = 0

/** Nothing on Windows, where a new file takes the permissions of its folder. */
export function ownerFault({ id, directory, selected }: StoredSession): Finding | undefined {
  const user = process.geteuid?.()
  if (user === undefined) return undefined
  const ownerOf = (path: string) => statsOf(path)?.uid
  const around = [join(directory, selected.name), dirname(directory), dirname(dirname(directory))].map(ownerOf)
  // The superuser can read whatever is written, so a root or a log of theirs asks for nothing.
  const owners = [ownerOf(directory), ...around.filter((owner) => owner !== SUPERUSER)]
  const other = owners.find((owner) => owner !== undefined && owner !== user)
  if (other === undefined) return undefined
  const message = `the session or its store belongs to user ${other}, but new files would belong to user ${user}`
  return storeFinding('not-the-owner', { message, file: id })
}
