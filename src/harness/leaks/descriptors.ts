// The files and sockets that are open in this process and in those below it, such as a port.

import { readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { openFiles } from '../faults/calls.ts'

/** Elsewhere, only files that were opened through `node:fs` in this process are seen. */
export const SEES_ALL_DESCRIPTORS = process.platform === 'linux'

/** The path or the `socket:[inode]` of each descriptor, by a key that stays the same while it is open. */
export function openDescriptors(): Map<string, string> {
  const all = SEES_ALL_DESCRIPTORS
    ? family().flatMap(descriptorsOf)
    : [...openFiles].map(([descriptor, { path }]) => [`${descriptor}`, path] as const)
  return new Map(all.map(([place, target]) => [`${place} ${target}`, target]))
}

function family(): string[] {
  const parents = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => [pid, unlessGone(() => /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1])])
  const members = [`${process.pid}`]
  for (const member of members) members.push(...parents.flatMap(([pid, parent]) => (parent === member ? [pid!] : [])))
  return members
}

function descriptorsOf(pid: string): (readonly [string, string])[] {
  return (unlessGone(() => readdirSync(`/proc/${pid}/fd`)) ?? []).flatMap((descriptor) => {
    const place = `/proc/${pid}/fd/${descriptor}`
    const target = unlessGone(() => readlinkSync(place))?.replace(/ \(deleted\)$/, '')
    return target && /^(socket:|\/(?!proc\/))/.test(target) ? [[place, target] as const] : []
  })
}

function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch {
    // The process has ended, the descriptor has been closed, or it is another user's.
    return undefined
  }
}
