// What instances have opened during their lives, and is still there after their disposal.

import { createHook } from 'node:async_hooks'
import { isAbsolute } from 'node:path'
import { isWithin, slashPath } from '../../base/paths.ts'
import { repeatablePath } from '../faults/repeatable.ts'
import { openDescriptors } from './descriptors.ts'
import { Holdings, isOpen, isPending, repeats } from './holdings.ts'
import { callerOf } from './place.ts'

export interface Leftover {
  /** A `delay` is a timer that fires once, and keeps the process alive until then. */
  kind: 'connection' | 'file' | 'timer' | 'delay'
  /** Such as `a connection opened at pool.js:12`. It is the same in every run. */
  name: string
}

interface Timer {
  owner: Holdings
  timer: NodeJS.Timeout
  place: string
  /** It was set after the disposal, where another was set before it. */
  isRenewed: boolean
}

export class Census {
  private readonly storageDir: string
  /** Each instance, with the descriptors that came during its life. */
  private readonly lives = new Map<Holdings, string[]>()
  private readonly timers: Timer[] = []
  /** Held, so that the garbage collector closes no file that the provider has forgotten. */
  private readonly fileHandles: object[] = []

  private readonly init = (_id: number, type: string, _trigger: number, resource: object): void => {
    if (type === 'FILEHANDLE') this.fileHandles.push(resource)
    const owner = Holdings.current
    if (!owner || type !== 'Timeout') return
    const place = callerOf(this.init)
    const isRenewed = this.lives.has(owner) && this.timers.some((set) => set.owner === owner && set.place === place)
    this.timers.push({ owner, timer: resource as NodeJS.Timeout, place, isRenewed })
  }

  private readonly hook = createHook({ init: this.init })

  /** Call `stop` in the end. */
  constructor(storageDir: string) {
    this.storageDir = storageDir
    this.hook.enable()
  }

  /** `life` mounts an instance and disposes of it. */
  async follow(life: () => Promise<Holdings>): Promise<void> {
    const before = openDescriptors()
    this.lives.set(
      await life(),
      [...openDescriptors().keys()].filter((key) => !before.has(key)),
    )
  }

  /** Only the kinds that every life has left. What the instances of a process share does not grow with each of them. */
  leftovers(): Leftover[] {
    const open = openDescriptors()
    const byLife = [...this.lives].map(([owner, keys]) => [
      ...this.descriptorsLeft(
        owner,
        keys.flatMap((key) => open.get(key) ?? []),
      ),
      ...this.timers.filter((set) => set.owner === owner && isPending(set.timer)).flatMap(timerLeft),
    ])
    return byLife.at(-1)!.filter(({ kind }) => byLife.every((left) => left.some((other) => other.kind === kind)))
  }

  /** Whether every life has left a timer, which may yet turn out to be set again and again. */
  get hasTimers(): boolean {
    return [...this.lives.keys()].every((life) =>
      this.timers.some(({ owner, timer }) => owner === life && isPending(timer)),
    )
  }

  stop(): void {
    this.hook.disable()
  }

  private descriptorsLeft({ connections }: Holdings, targets: string[]): Leftover[] {
    const files = targets.filter(isAbsolute)
    const origins = [...connections].flatMap(([socket, place]) => (isOpen(socket) ? [`at ${place}`] : []))
    if (connections.size === 0 && files.length < targets.length) origins.push('by native code or by another process')
    const shown = (path: string) => (isWithin(path, this.storageDir) ? slashPath(this.storageDir, path) : path)
    return [
      ...origins.map((origin) => ({ kind: 'connection', name: `a connection opened ${origin}` }) as const),
      ...files.map((path) => ({ kind: 'file', name: `the open file ${repeatablePath(shown(path))}` }) as const),
    ]
  }
}

function timerLeft({ timer, place, isRenewed }: Timer): Leftover[] {
  if (repeats(timer) || isRenewed) return [{ kind: 'timer', name: `a repeating timer set at ${place}` }]
  return timer.hasRef() ? [{ kind: 'delay', name: `a timer set at ${place}` }] : []
}
