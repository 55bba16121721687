import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { eventsOf } from '../../../src/contract/api.ts'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import { referenceProjectionCache } from '../../../src/reference/projection-cache/cache.ts'
import { JsonlProvider } from '../../../src/reference/provider/provider.ts'
import { answer, upgradedProject } from './files.ts'

const STORES = [
  ...[1, 2, 3, 4].flatMap((version) =>
    ['none', 'zstd'].map((compression) => [`v${version}-${compression}`, `v${version}`, version, compression]),
  ),
  ['migrated', 'migrated', 4, 'zstd'],
] as [store: string, answer: string, version: any, compression: any][]

async function contentOf(provider: JsonlProvider, id: string) {
  const handle = await provider.open(id, 'read')
  const { header, inheritedEventCount } = handle
  return { header, inheritedEventCount, events: eventsOf(await handle.read()) }
}

describe.each(STORES)('the store %s', (store, name, version, compression) => {
  const sessions = answer(`sessions-${name}`)

  function mount(cwd: string, target = version) {
    const root = join(cwd, 'stores', store)
    const onWarning = (message: string) => expect.soft(message).toBeUndefined()
    const provider = new JsonlProvider({ root, compression, catalog: referenceCatalog(target), onWarning })
    onTestFinished(() => provider.dispose())
    return provider
  }

  test('lists every session, and reads what it read', async () => {
    const provider = mount(upgradedProject())

    const listed = (await provider.list()).map(({ header }) => header).toSorted((a, b) => a.createdAt - b.createdAt)

    expect(listed).toEqual(sessions.map(({ header }) => header))
    expect(await Promise.all(listed.map(({ id }) => contentOf(provider, id)))).toEqual(sessions)
  })

  test.each([...new Set([version, 4])])('goes on at v%i', async (target) => {
    const cwd = upgradedProject()
    const { events } = await contentOf(mount(cwd, target), 'parent')
    const next = { type: 'turn/start', seq: events.length, time: 1000, data: { turn: 2 } }

    const handle = await mount(cwd, target).open('parent', 'write')
    await handle.append([next])
    await handle.close()

    expect((await contentOf(mount(cwd, target), 'parent')).events).toEqual([...events, next])
    expect(JSON.stringify(events)).toMatch(/What does it say\?.*Let me look 🙂.*Nothing much\./)
  })
})

test('the projection cache serves its record', async () => {
  const [{ header, events }] = answer('sessions-migrated')
  const projections = [{ key: 'count', stateVersion: 1, init: () => 0, apply: (count) => count + 1 }]

  const cache = await referenceProjectionCache({ root: join(upgradedProject(), 'cache'), projections })

  expect(await cache.cachedSnapshot(header)).toEqual({ values: { count: events.length } })
})
