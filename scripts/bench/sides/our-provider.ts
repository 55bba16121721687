// The reference provider, through the package's public entry.

import { eventsOf, JsonlProvider } from 'dsh-session-conformance'
import { doWork } from './provider-work.ts'

await doWork(async (root) => {
  const provider = new JsonlProvider({ root, compression: 'none' })
  return {
    list: async () => (await provider.list()).map(({ header }) => header.id),
    read: async (id) => eventsOf(await (await provider.open(id, 'read')).read()),
    async create(id) {
      const handle = await provider.create({ version: 4, id, createdAt: 0, isSeeded: false })
      return (events) => handle.append(events).then(() => handle.flush())
    },
  }
})
