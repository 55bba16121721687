// The work that both providers are given, over the few calls that their two interfaces have in common.

import { mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { SessionEvent } from '../../../src/formats/kernel/model.ts'

export interface Store {
  list(): Promise<string[]>
  read(id: string): Promise<readonly SessionEvent[]>
  /** The function that it gives resolves when the batch is durable. */
  create(id: string): Promise<(events: SessionEvent[]) => Promise<void>>
}

const APPENDS = 1000

const works: Record<string, (store: Store) => Promise<unknown>> = {
  list: async (store) => ({ sessions: (await store.list()).length }),
  async append(store) {
    const append = await store.create('appended')
    for (let turn = 1; turn <= APPENDS; turn++) {
      await append([
        { type: 'turn/start', seq: 2 * turn - 2, time: turn, data: { turn } },
        { type: 'turn/end', seq: 2 * turn - 1, time: turn, data: { turn, reason: { kind: 'completed' } } },
      ])
    }
    return { events: (await store.read('appended')).length }
  },
}

/** Does the work that the command line names, and prints its answer. */
export async function doWork(mount: (root: string) => Promise<Store>): Promise<void> {
  const [name, input] = process.argv.slice(2) as [string, string]
  const root = name === 'append' ? mkdtempSync(join(input, 'root-')) : input
  console.log(JSON.stringify(await works[name]!(await mount(root))))
  if (root !== input) rmSync(root, { recursive: true })
}
