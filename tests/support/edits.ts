// One-value edits of a log: the smallest damage, at any depth of any row.

import type { Random } from 'fast-check'

export interface Log {
  header: any
  rows: any[]
}

type Path = (string | number)[]

const oddValues = [
  null,
  true,
  false,
  0,
  -0,
  1,
  -1,
  1.5,
  2,
  3,
  2 ** 53,
  '',
  ' ',
  'x',
  [],
  [0],
  [[0, 1]],
  ['x'],
  [{}],
  {},
]
const addedMembers = Object.entries({
  extra: 1,
  ignorable: true,
  surfaceOp: 'append',
  sourceEventSeqs: [0],
  inherited: true,
  system: 'Be brief',
  error: { name: 'Error', code: 'TOOL_NOT_STARTED' },
  form: 'notice',
  summary: '',
  name: '',
  seedLength: 3,
  parentSession: 'parent',
  sessionFormatVersion: 1,
  sourceCommandId: 'command-1',
  interrupted: true,
})

const pick = <T>(random: Random, items: readonly T[]) => items[random.nextInt(0, items.length - 1)]!
const valueAt = (root: any, path: Path) => path.reduce((value, key) => value[key], root)

/** The path of every value inside `value`, itself included. Of each list it takes the first `mostItems`. */
export function pathsIn(value: any, path: Path = [], mostItems = Infinity): Path[] {
  if (value === null || typeof value !== 'object') return [path]
  const keys = Array.isArray(value) ? [...value.keys()].slice(0, mostItems) : Object.keys(value)
  return [path, ...keys.flatMap((key) => pathsIn(value[key], [...path, key], mostItems))]
}

/** A copy with the value at `path` replaced, or removed if there is no replacement. */
export function edited(value, [key, ...rest]: readonly (string | number)[], replacement?: unknown) {
  if (key === undefined) return replacement
  const member = edited(value[key], rest, replacement)
  if (Array.isArray(value)) return value.toSpliced(key as number, 1, ...(member === undefined ? [] : [member]))
  const copy = { ...value, [key]: member }
  if (member === undefined) delete copy[key]
  return copy
}

// Long lists of fragments would crowd out everything else.
const pathsInLine = (lines: any[], line: number) => pathsIn(lines[line], [line], 4)

/** Each type is as likely as any other, however many rows it has. */
function pickPath(random: Random, lines: any[]): Path {
  const type = pick(random, [...new Set(lines.map((row) => row.type))])
  const index = pick(
    random,
    [...lines.keys()].filter((line) => lines[line].type === type),
  )
  return pick(random, pathsInLine(lines, index))
}

/** A value that the log has under the same key elsewhere, and so one that may well pass the first checks. */
function plausibleValue(random: Random, lines: any[], key: string | number) {
  const paths = lines.flatMap((_, line) => pathsInLine(lines, line)).filter((path) => path.at(-1) === key)
  return valueAt(lines, pick(random, paths))
}

/** Changes, adds or removes one value in a copy of the log, and says what it did. */
export function editOneValue(log: Log, random: Random): Log & { edit: string } {
  const lines = structuredClone([log.header, ...log.rows])
  const path = pickPath(random, lines)
  const [owner, key, value] = [valueAt(lines, path.slice(0, -1)), path.at(-1)!, valueAt(lines, path)]
  const set = (next: unknown) => `set to ${JSON.stringify((owner[key] = structuredClone(next)))?.slice(0, 80)}`
  const remove = () => {
    if (Array.isArray(owner)) owner.splice(Number(key), 1)
    else delete owner[key]
    return 'removed'
  }
  const edits = [() => set(pick(random, oddValues)), () => set(plausibleValue(random, lines, key)), remove]
  if (typeof value === 'number') edits.push(() => set(value + pick(random, [-2, -1, 1, 2])))
  else if (typeof value === 'string') edits.push(() => set(`${value}x`))
  else if (Array.isArray(value)) edits.push(() => set([...value, value.at(-1) ?? 0]))
  else if (value !== null && typeof value === 'object') {
    const [name, member] = pick(random, addedMembers)
    edits.push(() => `given ${name}, and so ${set({ ...value, [name]: member })}`)
  }
  const type = lines[Number(path[0])].type
  const edit = `line ${Number(path[0]) + 1} (${type}) ${path.slice(1).join('.')} ${pick(random, edits)()}`
  const [header, ...rows] = lines
  return { header, rows, edit }
}
