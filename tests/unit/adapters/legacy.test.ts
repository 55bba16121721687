import { expect, test, vi } from 'vitest'
import { LegacyBridge } from '../../../adapters/legacy/bridge.ts'

const header = { version: 0, id: 's', createdAt: 1, isSeeded: false }
const event = (seq: number, type = 'turn/start') => ({ type, seq, time: 1, data: {} })
const aborted = { signal: AbortSignal.abort() }

/** A provider that holds `events` under every id, and accepts whatever it is given. */
function bridged(events = [event(0), event(1, 'turn/end')]) {
  const meta = { version: 0, id: 's', createdAt: 1, seedLength: 0 }
  const legacy = {
    create: vi.fn(async () => {}),
    append: vi.fn(async () => {}),
    readFrom: vi.fn(async () => ({ meta, events })),
    listSnapshots: async () => [],
    loadStored: async () => ({ meta, tornMarker: 7 }),
    commitRepair: vi.fn(async () => {}),
  }
  return { legacy, meta, bridge: new LegacyBridge(legacy) }
}

test('seeding is spelled as seedLength, even when that is 0', async () => {
  const { legacy, meta, bridge } = bridged()

  await bridge.create({ ...header, isSeeded: true }, { inheritedEventCount: 0 })

  expect(legacy.create).toHaveBeenCalledWith(meta)
  expect((await bridge.open('other', 'read')).header).toEqual({ ...header, isSeeded: true })
})

test.each([
  ['session "s" not found', 'SessionPersistenceNotFoundError'],
  ['session "s" already exists in this backend', 'SessionAlreadyExistsError'],
  ['corrupt session log: seq gap', 'SessionPersistenceCorruptionError'],
  ['anything else', 'Error'],
])('the plain error %j is a %s', async (message, name) => {
  const { legacy, bridge } = bridged()
  legacy.readFrom.mockRejectedValue(new Error(message))
  await expect(bridge.open('s', 'read')).rejects.toMatchObject({ name })
})

test("an unfinished turn is continued through the provider's repair, and a finished one by append", async () => {
  const [unfinished, finished] = [bridged([event(0)]), bridged()]

  await (await unfinished.bridge.open('s', 'write')).append([event(1)])
  await (await finished.bridge.open('s', 'write')).append([event(2)])

  expect(unfinished.legacy.commitRepair).toHaveBeenCalledWith(unfinished.meta, 7, [event(1)])
  expect(unfinished.legacy.append).not.toHaveBeenCalled()
  expect(finished.legacy.append).toHaveBeenCalledWith('s', [event(2)])
})

test.each<[string, (bridge: LegacyBridge) => Promise<unknown>]>([
  ['a second writer', (bridge) => bridge.open('s', 'write').then(() => bridge.open('s', 'write'))],
  ['a write on a read handle', async (bridge) => (await bridge.open('s', 'read')).append([])],
  ['a closed handle', (bridge) => bridge.open('s', 'read').then((handle) => handle.close().then(() => handle.read()))],
  ['a length', async (bridge) => (await bridge.open('s', 'read')).read(0, 1)],
  ['an aborted create', (bridge) => bridge.create(header, aborted)],
  ['an aborted append', async (bridge) => (await bridge.open('s', 'write')).append([], aborted)],
  ['a pending session', (bridge) => bridge.create(header).then(() => bridge.stat('s'))],
  ['an empty flush', async (bridge) => (await bridge.create(header)).flush()],
  ['a seed mismatch', (bridge) => bridge.create(header, { inheritedEventCount: 1 })],
])('the bridge does not answer for the provider on %s', async (_, call) => {
  await expect(call(bridged().bridge)).rejects.toMatchObject({ name: 'CheckSkipped', why: 'not-applicable' })
})
