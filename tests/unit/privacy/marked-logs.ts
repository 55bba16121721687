// Logs of every format with marked private text in one of their strings or keys.

import fc from 'fast-check'
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus'
import type { StoredLog } from '../../../src/contract/adapter.ts'
import { sessions } from '../../../src/generators/index.ts'
import { edited, editOneValue, pathsIn } from '../../support/edits.ts'

const PRIVATE_TEXTS = [
  'Should I tell my boss about the zebrafish?',
  'zebrafish "merger" is off\nuntil the zebrafish signs',
  'ShouldITellMyBossAboutTheZebrafish',
  'we_lost_the_zebrafish_deal_again',
  'donottellanyoneaboutzebrafish',
  '我明天要把斑马鱼卖掉',
  '别告诉 老板，斑马鱼 的事',
  '/home/someone/zebrafish/plan.md',
  'C:\\Users\\someone\\zebrafish',
  'zebrafish@example.com',
  ['sk', 'zebrafish7Qm2Xv9Lp4Rt8Wc3'].join('-'),
]

/** Finds any of them, also where a reporter or an error has escaped it. */
export const MARK = /zebrafish|斑马|\\u6591|%E6%96%91/gi

const valueAt = (root, path) => path.reduce((value, key) => value[key], root)

function replacing(value, from: string, to: string) {
  return JSON.parse(JSON.stringify(value), (_, each) => (each === from ? to : each))
}

/** The ways to put `text` at a place: as that value, as that value wherever it occurs, as its key, or beside it. */
const MARKINGS = [
  (lines, path, text) => edited(lines, path, text),
  (lines, path, text) => replacing(lines, valueAt(lines, path), text),
  (lines, path, text) => edited(edited(lines, path), [...path.slice(0, -1), text], valueAt(lines, path)),
  (lines, path, text) => edited(lines, [...path.slice(0, -1), text], { [text]: text }),
]

/** Each kind of place is as likely as any other. Every other log has one more value damaged. */
export function markedLogs(count: number, seed: number): StoredLog[] {
  const random = new fc.Random(xoroshiro128plus(seed))
  const pick = <Item>(items: readonly Item[]) => items[random.nextInt(0, items.length - 1)]!
  const places = new Map<string, { log: StoredLog; path: (string | number)[] }>()
  for (const version of [0, 1, 2, 3, 4]) {
    for (const log of fc.sample(sessions(version), { numRuns: 25, seed })) {
      const lines: any[] = [log.header, ...log.rows]
      for (const path of pathsIn(lines, [], Infinity)) {
        if (typeof valueAt(lines, path) !== 'string') continue
        const kind = [version, lines[path[0]!].type, ...path.filter((key) => typeof key === 'string')].join()
        if (log.rows.length < (places.get(kind)?.log.rows.length ?? Infinity)) places.set(kind, { log, path })
      }
    }
  }
  const all = [...places.values()]
  // What rules quote is mostly near the top of a row: types, ids and kinds.
  const named = all.filter(
    ({ path }) => path[0] === 0 || /^(type|kind|plugin|name|provider)$|id$/i.test(`${path.at(-1)}`),
  )
  return Array.from({ length: count }, (_, index) => {
    const { log, path } = pick(pick([all, named]))
    const id = `s${index}`
    const lines = replacing([log.header, ...log.rows], log.id, id)
    const mark = pick(typeof path.at(-1) === 'string' ? MARKINGS : MARKINGS.slice(0, 2))
    const [header, ...rows] = mark(lines, path, pick(PRIVATE_TEXTS))
    const damaged = index % 2 === 1 ? editOneValue({ header, rows }, random) : { header, rows }
    return { id, version: log.version, header: damaged.header ?? header, rows: damaged.rows }
  })
}
