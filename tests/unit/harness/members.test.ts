import { expect, it } from 'vitest'
import { cordisAdapter, legacyAdapter, referenceAdapter, stdioAdapter } from '../../../adapters/index.ts'
import { adapterSchema, mountedSchema } from '../../../src/contract/adapter-schema.ts'
import { answers } from '../../../src/harness/remote/answers.ts'
import { describeIssues } from '../../../src/report/input.ts'

const base = referenceAdapter()
const faults = (schema: any, value: unknown) => describeIssues(schema.safeParse(value).error ?? { issues: [] })

class Store {
  name = 'store'
  formatVersion = 4
  pool = []
  #root = 'private'
  createStorage() {
    return this.#root
  }
  mount(): any {}
  connect() {}
}

it.each([
  [{ file: base.files }, 'file: unknown. Did you mean files?'],
  [{ tearDown() {} }, 'tearDown: unknown. Did you mean teardown?'],
  [{ writers: { exclusion: 'instance', takeover_ms: 1 } }, 'writers.takeover_ms: unknown. Did you mean takeoverMs?'],
  [
    { outOfReach: [{ check: ['a'], why: 'not-applicable', reason: 'r' }] },
    'outOfReach[0].check: unknown. Did you mean checks?',
  ],
  [{ cleanup() {} }, 'cleanup: unknown. Use one of name, '],
])('an adapter with %o is refused, by itself and through each wrapper', (members, message) => {
  const rest = Object.fromEntries(Object.entries(base).filter(([name]) => name !== 'mount'))
  expect(faults(adapterSchema, { ...base, ...members })).toEqual([expect.stringContaining(message)])
  expect(() => legacyAdapter({ ...base, ...members } as never)).toThrow(message)
  expect(() => cordisAdapter({ ...rest, ...members } as never)).toThrow(message)
})

it('an adapter may be a class or keep private state, but not misspell a method', () => {
  class Misspelt extends Store {
    failWrite() {}
  }
  expect(faults(adapterSchema, new Store())).toEqual([])
  expect(faults(adapterSchema, { ...base, _pool: [] })).toEqual([])
  expect(faults(adapterSchema, new Misspelt())).toEqual(['failWrite: unknown. Did you mean failWrites?'])
  expect(legacyAdapter(new Store()).createStorage({} as never)).toBe('private')
})

it("under legacyAdapter, the hooks get what the adapter's own mount returned", async () => {
  const mounted = { persistence: { readFrom() {} }, dispose() {} }
  const given: unknown[] = []
  const adapter = legacyAdapter({
    ...base,
    mount: () => mounted,
    failWrites: (_storage: unknown, instance: unknown) => given.push(instance),
    live: (instance: unknown) => given.push(instance),
  } as never)

  const instance = await adapter.mount({})
  await adapter.failWrites!({}, instance)
  await adapter.live!(instance, 's')

  expect([instance, ...given].map((each) => each === mounted)).toEqual([false, true, true])
})

it('what mount returns may have members of its own, but no misspelt one', () => {
  const mounted = { persistence: {}, dispose() {}, db: {} }
  expect(faults(mountedSchema, mounted)).toEqual([])
  expect(faults(mountedSchema, { ...mounted, contxet: {} })).toEqual(['contxet: unknown. Did you mean context?'])
})

it.each([
  [{ writer: {} }, 'writers'],
  [{ writers: { exclusion: 'instance', takeoverMS: 1 } }, 'takeoverMs'],
  [{ hooks: ['fail_writes'] }, 'failWrites'],
])("a port's handshake with %j is refused", (members, meant) => {
  const description = { protocol: 1, name: 'port', formatVersion: 4, ...members }
  expect(faults(answers.initialize, description)).toEqual([expect.stringContaining(`Did you mean ${meant}?`)])
})

it('the ready-made adapters refuse a misspelt option', async () => {
  expect(() => referenceAdapter({ publish: 'on-any-open' } as never)).toThrow(/publish\b.*publishes/)
  await expect(stdioAdapter({ command: 'true', timeout: 1 } as never)).rejects.toThrow(/timeout\b.*timeoutMs/)
})
