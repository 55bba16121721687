// Tells this machine's trouble from a provider's fault and from a fault that we injected.
//
// What a provider throws proves little: it may hide the system's error, or pass on one of ours. So trouble is noted where
// the system itself refuses a call, and is looked for again whenever a check fails.

import type { ChildProcess } from 'node:child_process'
import { existsSync, mkdtempSync, realpathSync, rmSync, statfsSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { addonTrouble } from '../base/addons.ts'
import { lackOf, OwnTrouble, ownTrouble } from '../base/own-trouble.ts'
import { openFiles } from './faults/calls.ts'

const PROBE_BYTES = 2 ** 18
/** No check stores this much. A provider that reports a full disk with more than this free is wrong. */
const AMPLE_BYTES = 2 ** 28
/** No check has this many descriptors on one file, or on files that are gone. */
const LEAKED_DESCRIPTORS = 100

let reportLeak: (() => void) | undefined
let noted: OwnTrouble | undefined
let outages = 0
const injected = new WeakSet<object>()

/** The first trouble that this process has met. No verdict that it reaches afterwards can be trusted. */
export function notedTrouble(): OwnTrouble | undefined {
  return noted ?? addonTrouble()
}

/** Node makes some of its calls out of others, so an error of ours can come back out of what looks like the system. */
export function asInjected(error: Error): Error {
  injected.add(error)
  return error
}

/** For an error that came from the system itself. */
export function noteSystemError(error: unknown): void {
  if (Object(error).code === 'EMFILE') lookForLeak()
  if (outages === 0 && !injected.has(error as object)) noted ??= ownTrouble(error)
}

/** Hears that the provider itself has used up this process's descriptors, before that is noted as the machine's trouble. */
export function onDescriptorLeak(listener: () => void): void {
  reportLeak = listener
}

/** Many files that are each open once are no leak: a provider may read all its sessions at the same time. */
function lookForLeak(): void {
  const paths = new Set([...openFiles.values()].map(({ path }) => path))
  const leaked = openFiles.size - [...paths].filter(existsSync).length
  if (leaked > Math.max(LEAKED_DESCRIPTORS, openFiles.size / 2)) reportLeak?.()
}

/** For an error that came from a provider, which is believed only as far as the machine bears it out. */
export function noteProviderError(error: unknown, scratchRoot: string, mayBeInjected: boolean): void {
  const trouble = ownTrouble(error)
  if (trouble?.lack === 'installation') noted ??= trouble
  else if (trouble?.lack === 'space' && !mayBeInjected && freeBytes(scratchRoot) < AMPLE_BYTES) noted ??= trouble
}

/** While an adapter makes its storage fail, even the system's errors are injected ones. */
export async function asOutage<Value>(action: () => Promise<Value>): Promise<Value> {
  outages++
  try {
    return await action()
  } finally {
    outages--
  }
}

/** Tries what every check needs, for trouble that only native code or another process has met so far. */
export function probeMachine(scratchRoot: string): void {
  const probe = join(scratchRoot, `probe-${process.pid}`)
  try {
    writeFileSync(probe, Buffer.alloc(PROBE_BYTES))
    rmSync(probe)
  } catch (error) {
    throw notedTrouble() ?? unusableFolder(error)
  }
}

export function makeScratchRoot(): string {
  try {
    return mkdtempSync(join(realpathSync(tmpdir()), 'dsh-conformance-'))
  } catch (error) {
    throw unusableFolder(error)
  }
}

/** Throws if the system had no descriptor or process to give. Node says why only later, by an event. */
export function started<Child extends ChildProcess>(child: Child): Child {
  if (child.stdout) return child
  child.on('error', () => {})
  lookForLeak()
  throw (noted ??= lackOf('descriptors', 'a process could not be started'))
}

function unusableFolder(cause: unknown): OwnTrouble {
  const message = `The temporary folder cannot be written to. Set TMPDIR to one that can. (${(cause as Error).message})`
  return ownTrouble(cause) ?? new OwnTrouble('space', message, { cause })
}

function freeBytes(directory: string): number {
  const { bavail, bsize } = statfsSync(directory)
  return bavail * bsize
}
