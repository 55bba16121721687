// A live path that holds a session's events until it is flushed, and then alters them.

import type { Mounted } from '../../../src/contract/adapter.ts'
import type { SessionHandle } from '../../../src/contract/api.ts'
import type { SessionEvent } from '../../../src/formats/kernel/model.ts'
import type { Mutant } from '../mutant.ts'
import { alteredReference, type Site } from '../reference.ts'
import { wrapService } from '../wrap.ts'

type Instance = Mounted & { writers: Map<string, SessionHandle> }

/** `alter` also learns how many writers the instance has opened. */
export function announcing(
  name: string,
  rule: string,
  alter: (queue: SessionEvent[], writers: number) => SessionEvent[],
): Mutant {
  function adapter() {
    const real = alteredReference(name, [], { reveals: 'nothing' })
    return {
      ...real,
      async mount(site: Site): Promise<Instance> {
        const mounted = await real.mount(site)
        const writers: Instance['writers'] = new Map()
        const handle = (opened: SessionHandle) => {
          if (opened.access === 'write') writers.set(opened.id, opened)
          return {}
        }
        return { ...mounted, writers, persistence: wrapService(mounted.persistence, { handle }, site) }
      },
      live({ writers }: Instance, id: string) {
        const queue: SessionEvent[] = []
        const flush = async () => writers.get(id)?.append(alter(queue.splice(0), writers.size))
        return { announce: (event: SessionEvent) => void queue.push(event), flush, dispose: flush }
      },
    }
  }
  return { name, rule, adapter }
}
