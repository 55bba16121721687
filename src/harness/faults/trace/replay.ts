// Feeds a trace to the journal. Its steps are made again on a copy of the storage, which must end as the real one did.

import { realpathSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { slashPath } from '../../../base/paths.ts'
import { Journal, type Moment } from '../crash/journal.ts'
import { type Disk, diskAt, writeToDisk } from '../crash/states.ts'
import { repeatablePath } from '../repeatable.ts'
import { requireSmall, Shadow, Unmodelled } from './shadow.ts'
import { isRebuiltIndex, type SystemStep } from './steps.ts'

export interface Recording<Promised> {
  root: string
  /** The storage before the process started. */
  initial: Disk
  steps: readonly SystemStep[]
  /** Where in the trace the workload began, with what was promised by then, and then each later promise. */
  promises: readonly { at: number; promised: Promised }[]
  /** Directories that count as durable from the start, as the root does. */
  given: (mkdir: SystemStep) => boolean
}

/** Every process of the trace must be dead. `copy` is an empty directory. Throws `Unmodelled`. */
export function replay<Promised>(recording: Recording<Promised>, copy: string): Moment<Promised>[] {
  const { root, initial, steps, promises, given } = recording
  const shadow = new Shadow(root, realpathSync(copy))
  const done = steps.filter(({ call }) => call.result !== undefined)
  writeToDisk(withoutIndexes(initial), copy)
  try {
    for (const step of done) if (step.operation === 'mkdir' && given(step)) attempt(step, shadow)
    const journal = new Journal(copy, promises[0]!.promised)
    let earlier = 0
    const events = [
      { at: promises[0]!.at, happen: () => (earlier = journal.moments.length) },
      ...promises.map(({ at, promised }) => ({ at, happen: () => (journal.promised = promised) })),
      ...steps.flatMap((step) => eventsOf(step, shadow, journal)),
    ]
    try {
      for (const { happen } of events.toSorted((a, b) => a.at - b.at)) happen()
    } finally {
      journal.close()
    }
    const unsettled = steps
      .filter(({ call }) => call.ended === Infinity)
      .flatMap(({ path, from = path }) => [path, from])
    requireSame(diskAt(copy), withoutIndexes(diskAt(root)), new Set(unsettled.map((path) => slashPath(root, path))))
    return journal.moments.slice(earlier)
  } finally {
    shadow.close()
  }
}

/** A sync covers what had been written when it began, and counts once it has returned. */
function eventsOf(step: SystemStep, shadow: Shadow, journal: Journal<unknown>) {
  const { call, file, syncs } = step
  let commit: (() => void) | undefined
  const beginSync = () => {
    const descriptor = file && shadow.descriptorOf(file)
    if (syncs === 'file' && descriptor === undefined) throw new Unmodelled('syncs a file that it was not seen to open')
    commit = journal.beginSync(syncs === 'file' ? { ...step, descriptor } : undefined)
  }
  const end = () => {
    journal.stepCount++
    if (call.result === undefined) return
    attempt(step, shadow)
    if (step.mutates) journal.look()
    if (syncs && step.operation === 'write') beginSync()
    commit?.()
  }
  const isSync = step.operation === 'sync' && call.result !== undefined
  return [
    ...(isSync ? [{ at: call.began, happen: beginSync }] : []),
    { at: Math.min(call.ended, Number.MAX_SAFE_INTEGER), happen: end },
  ]
}

function attempt({ effect, operation, path }: SystemStep, shadow: Shadow): void {
  try {
    effect?.(shadow)
  } catch (cause) {
    if (cause instanceof Unmodelled) throw cause
    throw new Unmodelled(`takes a step that its trace does not explain: ${operation} ${path}`, { cause })
  }
}

function withoutIndexes(disk: Disk): Disk {
  return { ...disk, tree: new Map([...disk.tree].filter(([path]) => !isRebuiltIndex(path))) }
}

/** A call that the kill cut short may or may not have had its effect, so its paths are `unsettled`. */
function requireSame(model: Disk, real: Disk, unsettled: ReadonlySet<string>): void {
  for (const path of new Set([...real.tree.keys(), ...model.tree.keys()])) {
    const [ours, theirs] = [model, real].map(({ tree, contents }) => {
      const inode = tree.get(path)
      if (inode?.kind !== 'symlink') return (inode && contents.get(inode)) ?? Buffer.alloc(0)
      if (isAbsolute(inode.target))
        throw new Unmodelled('keeps a link with an absolute path, which a copy would follow')
      return Buffer.from(inode.target)
    })
    requireSmall(theirs!.length)
    const isSame = model.tree.get(path)?.kind === real.tree.get(path)?.kind && ours!.equals(theirs!)
    if (!isSame && !unsettled.has(path)) {
      throw new Unmodelled(`changes ${repeatablePath(path)} by means that a trace does not show`)
    }
  }
}
