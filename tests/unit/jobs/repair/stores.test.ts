// Generated families as stores on disk, with faults in their events and in their files.

import { rmSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { eventsOf as eventsIn } from '../../../../src/contract/api.ts'
import { sessionFamilies } from '../../../../src/generators/index.ts'
import { encodeText, toLines } from '../../../../src/logs/bytes/encode.ts'
import { generationFileName, sessionDirectory } from '../../../../src/logs/bytes/layout.ts'
import { JsonlProvider } from '../../../../src/reference/provider/provider.ts'
import { damage } from '../../../support/damage.ts'
import {
  addedTexts,
  conversationOf,
  eventsOf,
  REPAIRABLE,
  RUNS,
  textsIn,
  VERSIONS,
  withFaults,
} from '../../../support/repairable.ts'
import { alarms, createHome, outcomes, putFile, repairedIds } from './homes.ts'

const LONG = 3_600_000
const ROWS_PER_FRAME = 8

/** How a log is to be stored. Each of `texts` is one append. */
function formOf({ header, rows, version }, compression) {
  const texts = [toLines([header])]
  for (let at = 0; at < rows.length; at += ROWS_PER_FRAME) texts.push(toLines(rows.slice(at, at + ROWS_PER_FRAME)))
  return { header, rows, version, texts, named: compression, content: compression, tail: Buffer.alloc(0) } as any
}

async function bytesOf({ texts, content, tail }) {
  return Buffer.concat([...(await Promise.all(texts.map((text) => encodeText(text, content)))), tail])
}

const pathOf = (root, { header, version, named }) =>
  join(sessionDirectory(root, header), generationFileName(version, named))

/** Each gives false where it does not fit. They are applied in this order, after the faults of events. */
const FILE_FAULTS: Record<string, (form: any, pick: number) => unknown> = {
  'a second writer'(form, pick) {
    const starts = form.rows.filter(({ type }) => type === 'step/start')
    const start = starts[pick % starts.length]
    if (!start || start === form.rows.at(-1)) return false
    const closer = { type: 'step/end', seq: start.seq + 1, time: 9, data: start.data }
    const rows = form.rows.toSpliced(form.rows.indexOf(start) + 1, 0, closer)
    return (form.texts = formOf({ ...form, rows }, form.content).texts)
  },
  'a blank line': (form) => form.texts.length > 1 && (form.texts[1] = `\n${form.texts[1]}`),
  'a byte-order mark': (form) => (form.texts[0] = `\uFEFF${form.texts[0]}`),
  'one frame': (form) => form.content === 'zstd' && form.texts.length > 1 && (form.texts = [form.texts.join('')]),
  'plain text named .zstd': (form) => form.content === 'zstd' && (form.content = 'none'),
  'zeros at the end': (form) => form.content === 'zstd' && (form.tail = Buffer.alloc(512)),
  'the name of another version': (form, pick) => (form.version = (form.version + 1 + (pick % 4)) % 5) >= 0,
  'a shorter copy in another project'(form) {
    const header = { ...form.header, cwd: '/moved' }
    // Its last whole turn is missing. A fork's copy keeps the inherited part.
    const end = form.rows.findLastIndex(({ type }) => type === 'turn/start')
    const isOwn = !header.isSeeded && !header.seedLength
    return (
      isOwn &&
      end > 0 &&
      (form.copy = formOf({ header, rows: form.rows.slice(0, end), version: header.version }, form.named))
    )
  },
}

const NAMES = [...Object.keys(REPAIRABLE), ...Object.keys(FILE_FAULTS)]
const faults = fc.noBias(fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 4 }))
const choices = fc.noBias(fc.array(fc.nat(), { minLength: 8, maxLength: 8 }))

const BYTE_DAMAGE: ((bytes: Buffer, at: number, pick: number) => Buffer)[] = [
  (bytes, at, pick) => Buffer.from(bytes).fill(bytes[at]! ^ (1 << (pick % 8)), at, at + 1),
  (bytes, at) => bytes.subarray(0, at),
  (bytes, at, pick) => Buffer.concat([bytes.subarray(0, at), bytes.subarray(at + (pick % 400))]),
  (bytes, at, pick) => Buffer.concat([bytes.subarray(0, at), bytes.subarray(Math.max(0, at - (pick % 400)))]),
  (bytes, at, pick) => Buffer.from(bytes).fill(0, at, Math.min(bytes.length, at + (pick % 400))),
]

function parsed(line: string) {
  try {
    return [JSON.parse(line)]
  } catch {
    // The damage fell here.
    return []
  }
}

describe.each(VERSIONS.flatMap((version) => (['none', 'zstd'] as const).map((each) => [version, each] as const)))(
  'a v%i family stored as %s',
  (version, compression) => {
    function createStore() {
      const home = createHome({})
      const read = async (id) => {
        const provider = new JsonlProvider({ root: home.root, compression })
        const reading = provider.open(id, 'read').then(async (handle) => eventsIn(await handle.read()))
        return reading.finally(() => provider.dispose())
      }
      return { ...home, read, empty: () => rmSync(home.root, { recursive: true, force: true }) }
    }

    test(
      'gets every message back after one to four faults in each log',
      async () => {
        const store = createStore()
        const property = fc.asyncProperty(sessionFamilies(version), faults, choices, async (family, names, picks) => {
          store.empty()
          const members: any[] = []
          for (const sound of [family.parent, ...family.children]) {
            const log = withFaults(
              sound,
              names.filter((name) => name in REPAIRABLE),
              picks,
            )
            const form = formOf(log, compression)
            const inFile = Object.keys(FILE_FAULTS).filter(
              (name) => names.includes(name) && FILE_FAULTS[name]!(form, picks[0]!),
            )
            for (const each of form.copy ? [form, form.copy] : [form])
              putFile(pathOf(store.root, each), await bytesOf(each))
            members.push({ sound, log, isFaulty: log.faults.length + inFile.length > 0 })
          }
          fc.pre(members.some(({ isFaulty }) => isFaulty))
          const [before, marked] = [store.files(), await store.marked()]

          const report = await store.write()

          expect([alarms(report.results), alarms(await store.audit()), repairedIds(report)]).toEqual([[], [], marked])
          for (const { sound, log, isFaulty } of members) {
            expect(marked.some((id) => sessionDirectory(store.root, log.header).endsWith(id))).toBe(isFaulty)
            const events = await store.read(log.id)
            expect(conversationOf(events)).toEqual(conversationOf(eventsOf(sound)))
            expect(addedTexts(events)).toEqual(addedTexts(log.rows))
          }
          await store.undo()
          expect(store.files()).toEqual(before)
        })
        await fc.assert(property, RUNS)
      },
      LONG,
    )

    test(
      'is sound with every message, or unchanged, after any damage to its rows or bytes',
      async () => {
        const store = createStore()
        const seen = new Set()
        const numbers = fc.noBias(fc.infiniteStream(fc.nat()))
        const property = fc.asyncProperty(sessionFamilies(version), faults, numbers, async (family, names, stream) => {
          store.empty()
          const pick = (): number => stream.next().value
          const log = withFaults(
            family.parent,
            names.filter((name) => name in REPAIRABLE),
            [pick(), pick()],
          )
          const inRows = pick() % 3
          const { events: rows } = damage(log.rows, stream, inRows)
          const form = formOf({ ...log, rows }, compression)
          const whole = await bytesOf(form)
          const harm = BYTE_DAMAGE[pick() % BYTE_DAMAGE.length]!
          const bytes = inRows > 0 ? whole : harm(whole, pick() % whole.length, pick())
          putFile(pathOf(store.root, form), bytes)
          const [before, marked] = [store.files(), await store.marked()]

          const report = await store.write()

          seen.add(outcomes(report)[0])
          expect(repairedIds(report)).toEqual(marked)
          if (outcomes(report)[0] !== 'repaired') {
            expect(store.files()).toEqual(before)
            return
          }
          expect((await store.audit()).map(({ details }) => details.resumes)).toEqual([true])
          expect(Object.values(store.files())).toContain(bytes.toString('latin1'))
          const held =
            compression === 'none' ? String(bytes).split('\n').flatMap(parsed) : await inWholeFrames(form, bytes)
          const result = JSON.stringify(await store.read(log.id))
          expect(textsIn(held).filter((text) => !result.includes(text.replace('\\ud83d"', '\ufffd"')))).toEqual([])
        })
        await fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns * 3 })
        expect([...seen]).toEqual(expect.arrayContaining(['repaired', 'not-repairable']))
      },
      LONG,
    )
  },
)

/** The rows of each frame that is still somewhere in the file. */
async function inWholeFrames({ texts }, bytes: Buffer) {
  const frames = await Promise.all(texts.map((text) => encodeText(text, 'zstd')))
  return texts.filter((_, index) => bytes.includes(frames[index])).flatMap((text) => text.split('\n').flatMap(parsed))
}
