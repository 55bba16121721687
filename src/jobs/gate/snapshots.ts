// Keeps a fixture's restored events as JSONL, so that a change to a codec or edge shows up until it is accepted.

import { join, resolve } from 'node:path'
import { fs } from '../../base/builtins.ts'
import { CannotRunError } from '../../base/job.ts'
import { isObject } from '../../formats/kernel/json.ts'
import { toLines } from '../../logs/bytes/encode.ts'
import { errnoOf } from '../../logs/bytes/errors.ts'
import { Outputs } from '../../logs/outputs.ts'
import type { Finding } from '../../report/model.ts'
import { gateFinding } from './codes.ts'
import { compareLogs } from './compare.ts'
import { idOf } from './fixtures/discovery.ts'
import type { GateOptions } from './options.ts'
import type { Restored } from './restore.ts'

export interface SnapshotSettings {
  folder: string
  /** The project's folder, from which findings spell a snapshot's path. */
  dir: string
  update: boolean
}

export function snapshotSettings({
  snapshots,
  updateSnapshots,
  config,
  cwd = '.',
}: GateOptions): SnapshotSettings | undefined {
  const dir = resolve(config?.dir ?? cwd)
  const configured = config?.gate?.snapshots
  const folder = snapshots === undefined ? configured && resolve(dir, configured) : resolve(cwd, snapshots)
  if (folder && updateSnapshots) new Outputs('snapshots').check(folder)
  if (folder) return { folder, dir, update: updateSnapshots === true }
  if (!updateSnapshots) return undefined
  throw new CannotRunError("--update-snapshots needs a folder: give --snapshots, or set the config's gate.snapshots.")
}

/** The snapshots that belong to none of these fixtures: each one's file, and the id of the fixture it was made from. */
export async function unclaimedSnapshots(
  ids: Iterable<string>,
  { folder, dir }: SnapshotSettings,
): Promise<{ id: string; file: string }[]> {
  const claimed = new Set(Array.from(ids, snapshotName))
  const { glob } = await import('tinyglobby')
  const names = await glob('**/restored.*.jsonl', { cwd: folder, dot: true, followSymbolicLinks: false })
  return names
    .filter((name) => !claimed.has(join(name)))
    .map((name) => ({ id: fixtureIdOf(name), file: idOf(join(folder, name), dir) }))
}

/** Line 1 has the header and the inherited cut, and each further line an event. */
export async function checkSnapshot(id: string, restored: Restored, settings: SnapshotSettings): Promise<Finding[]> {
  const { folder, dir, update } = settings
  const path = join(folder, snapshotName(id))
  const { header, inheritedEventCount, events } = restored
  const text = toLines([{ header, inheritedEventCount }, ...events])
  const findings = compareWith(path, text)
  const outcome = update && findings.length > 0 ? [await write(path, text, outputsFor(settings))] : findings
  return outcome.map((finding) => ({ ...finding, file: idOf(path, dir) }))
}

/** The fixture's id under a name that discovery does not take, and never outside the folder. */
function snapshotName(id: string): string {
  const folders = id.split('/').map((name) => (name === '..' ? '__' : name.replace(':', '_')))
  const name = folders.pop()!
  return join(...folders, `restored.${name.replace(/\.jsonl\.zstd$/, '.zstd.jsonl')}`)
}

function fixtureIdOf(name: string): string {
  return name
    .replace(/^(__\/)+/, (climb) => climb.replaceAll('__', '..'))
    .replace(/(?<=^|\/)restored\.(?=[^/]*$)/, '')
    .replace(/\.zstd\.jsonl$/, '.jsonl.zstd')
}

function compareWith(path: string, text: string): Finding[] {
  let expected: Line[]
  try {
    const stored = new TextDecoder().decode(fs.readFileSync(path))
    if (stored === text) return []
    expected = parseLines(stored)
  } catch (error) {
    const errno = errnoOf(error)
    return errno === 'ENOENT'
      ? [gateFinding('snapshot-missing')]
      : [
          gateFinding('snapshot-unusable', {
            message: `the snapshot cannot be read (${errno ?? 'it is not one JSON object a line'})`,
          }),
        ]
  }
  const differences = compareLogs(valuesOf(expected), valuesOf(parseLines(text)))
  return differences.map(({ index, ...difference }) => {
    const { line } = expected[index] ?? expected.at(-1)!
    return gateFinding('snapshot-differs', { ...difference, line })
  })
}

interface Line {
  line: number
  value: Record<string, unknown>
}

function parseLines(text: string): Line[] {
  const lines = text
    .split('\n')
    .flatMap((json, index) => (json.trim() ? [{ line: index + 1, value: JSON.parse(json) }] : []))
  if (lines.length === 0 || !lines.every(({ value }) => isObject(value))) throw new SyntaxError('not a snapshot')
  return lines
}

function valuesOf(lines: Line[]): Line['value'][] {
  return lines.map(({ value }) => value)
}

/** Settings are plain data that every thread gets, so each keeps its own guard for them. */
const guards = new WeakMap<SnapshotSettings, Outputs>()

function outputsFor(settings: SnapshotSettings): Outputs {
  return guards.get(settings) ?? guards.set(settings, new Outputs('snapshot')).get(settings)!
}

async function write(path: string, text: string, outputs: Outputs): Promise<Finding> {
  try {
    await outputs.save({ path, content: text })
    return gateFinding('snapshot-written')
  } catch (error) {
    return gateFinding('snapshot-unusable', {
      message: `the snapshot cannot be written (${errnoOf((error as Error).cause) ?? 'a session log or store is in its place'})`,
    })
  }
}
