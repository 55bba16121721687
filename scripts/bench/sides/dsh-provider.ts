// DSH's published provider, mounted as DSH mounts it. The last argument is a file beside its installation.

import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'
import type { SessionEvent } from '../../../src/formats/kernel/model.ts'
import { doWork } from './provider-work.ts'

interface Context {
  plugin(plugin: unknown, config?: unknown): Promise<unknown>
  sessionPersistence: {
    list(): Promise<{ id: string }[]>
    readFrom(id: string, fromSeq: number): Promise<{ events: SessionEvent[] }>
    create(header: object): Promise<void>
    append(id: string, events: SessionEvent[]): Promise<void>
  }
}

const installed = createRequire(process.argv.at(-1)!)

function load(name: string): Promise<{ default: unknown; Context: new () => Context }> {
  return import(pathToFileURL(installed.resolve(`@deepseek-ai/${name}`)).href)
}

await doWork(async (root) => {
  const context = new (await load('cordis')).Context()
  await context.plugin((await load('dsh-session')).default)
  await context.plugin((await load('dsh-session-persistence-jsonl')).default, { root, compression: 'none' })
  const provider = context.sessionPersistence
  return {
    list: async () => (await provider.list()).map(({ id }) => id),
    read: async (id) => (await provider.readFrom(id, 0)).events,
    async create(id) {
      await provider.create({ version: 0, id, createdAt: 0 })
      return (events) => provider.append(id, events)
    },
  }
})
