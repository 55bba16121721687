import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { sessionFamilies, sessions } from '../../../../src/generators/index.ts'
import { audit } from '../../../../src/jobs/audit/audit.ts'
import { encodeText } from '../../../../src/logs/bytes/encode.ts'
import { decodeSessionId } from '../../../../src/logs/bytes/layout.ts'
import { createStore } from '../../../support/stores.ts'

const versions = fc.integer({ min: 0, max: 4 })
const compressions = fc.constantFrom('none', 'zstd' as const)
const isUserMessage = ({ type, data }: any) => type === 'user/message' && data.source?.kind === 'user'

/** Each spoils one row in a way that says nothing about any other, in the versions that refuse it. */
const FAULTS = [
  { code: 'invalid-value', from: 3, upTo: 4, fits: isUserMessage, plant: (row: any) => (row.data.id = 7) },
  {
    code: 'unexpected-member',
    upTo: 2,
    fits: ({ type }: any) => type === 'step/start',
    plant: (row: any) => (row.data.acme = 1),
  },
  {
    code: 'unknown-source-kind',
    upTo: 2,
    fits: isUserMessage,
    plant: (row: any) => (row.data.source = { kind: 'acme' }),
  },
  {
    code: 'unknown-event-type',
    upTo: 4,
    fits: ({ type }: any) => /^(plan\/mode|todo\/write|sandbox\/mode|approval\/policy|permission\/preset)$/.test(type),
    plant: (row: any) => (row.type = 'acme/note'),
  },
  {
    code: 'invalid-value',
    upTo: 2,
    fits: ({ type }: any) => type === 'assistant/message',
    plant: (row: any) => (row.data.interrupted = 'no'),
  },
]

test('exactly the faults that were planted in a log are reported', async () => {
  let planted = 0
  const property = fc.asyncProperty(
    versions.chain(sessions),
    compressions,
    fc.array(fc.nat(), { minLength: 2, maxLength: 6 }),
    async (generated, compression, picks) => {
      const log = structuredClone(generated)
      const places = log.rows.flatMap((row, index) =>
        FAULTS.filter(({ fits, from = 0, upTo }) => log.version >= from && log.version <= upTo && fits(row)).map(
          (fault) => ({
            row,
            line: index + 2,
            fault,
          }),
        ),
      )
      fc.pre(places.length > 0)
      const chosen = [...new Set(picks.map((pick) => places[pick % places.length]))].sort((a, b) => a.line - b.line)
      for (const { row, fault } of chosen) fault.plant(row)
      planted += chosen.length
      const store = createStore(compression)
      await store.plant(log)

      const [{ findings }] = (await audit({ root: store.root, target: 4 })).results

      expect(findings.map(({ code, line, seq }) => [code, line, seq])).toEqual(
        chosen.map(({ fault, line, row }) => [fault.code, line, row.seq]),
      )
    },
  )
  await fc.assert(property, { seed: 7, numRuns: 120 })
  expect(planted).toBeGreaterThan(200)
})

test('a store that was only migrated raises no alarm', async () => {
  const property = fc.asyncProperty(fc.integer({ min: 0, max: 3 }).chain(sessions), async (log) => {
    const store = createStore()
    await store.plant(log)
    await (await store.mount().open(log.id, 'write')).close()
    expect((await audit({ root: store.root, target: 4 })).results).toMatchObject([
      { details: { state: 'current' }, findings: [] },
    ])
  })
  await fc.assert(property, { seed: 9, numRuns: 40 })
})

const rowEdits: ((rows: any[], index: number) => unknown)[] = [
  () => {},
  (rows, index) => rows.splice(index, 1),
  (rows, index) => rows.splice(index, 0, rows[index] ?? null),
  (rows, index) => (rows[index] = 'rubbish'),
  (rows, index) => (rows[index] = { ...rows[index], type: 'acme/note' }),
  (rows, index) => (rows[index] = { ...rows[index], data: {} }),
  (rows, index) => (rows[index] = { ...rows[index], data: { ...rows[index]?.data, stream: [1] } }),
]
const byteEdits: ((bytes: Buffer, index: number) => Buffer)[] = [
  (bytes) => bytes,
  (bytes) => bytes,
  (bytes, index) => bytes.subarray(0, index),
  (bytes, index) => Buffer.from(bytes).fill(0, index, index + 1),
]

test('`opens` and `resumes` are what the provider does with the store, and a refusal always has a reason', async () => {
  const seen = new Set<string>()
  const edits = fc.tuple(fc.constantFrom(...rowEdits), fc.constantFrom(...byteEdits), fc.nat())
  const property = fc.asyncProperty(
    versions.chain(sessionFamilies),
    compressions,
    fc.constantFrom(1, 2, 3, 4, 4, 4 as const),
    fc.infiniteStream(edits),
    async (family, compression, target, stream) => {
      const store = createStore(compression)
      const logs = structuredClone([family.parent, ...family.children])
      for (const log of logs) {
        const [editRows, editBytes, place] = stream.next().value
        editRows(log.rows, place % (log.rows.length + 1))
        const path = await store.plant(log)
        if (place % 5 === 0) appendFileSync(path, await encodeText('x\n', compression))
        const bytes = readFileSync(path)
        writeFileSync(path, editBytes(bytes, place % bytes.length))
      }

      const { results } = await audit({ root: store.root, target })

      const provider = store.mount({ catalog: referenceCatalog(target) })
      const works = (id: string, access: 'read' | 'write') =>
        provider.open(id, access).then(
          () => true,
          () => false,
        )
      for (const { id } of logs) {
        const { details, status, findings } = results.find((result) => decodeSessionId(result.id.split('/')[1]) === id)!
        // In DSH, but not in our provider, a header that stops the listing takes other sessions with it.
        const isBystander = findings.some(({ code }) => code === 'blocked-by-store')
        expect([details.opens, status]).toEqual(
          (await works(id, 'read')) && !isBystander ? [true, 'passed'] : [false, 'failed'],
        )
        if (details.state !== 'current' && !isBystander) expect(details.resumes).toBe(await works(id, 'write'))
        seen.add(String(details.state))
      }
      await provider.dispose()
    },
  )
  await fc.assert(property, { seed: 8, numRuns: 120 })
  expect([...seen].sort()).toEqual(['current', 'damaged', 'migration-required', 'needs-newer-harness', 'unsupported'])
})
