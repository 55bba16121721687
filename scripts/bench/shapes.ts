// Inputs that are large in one direction only, where a cost that grows faster than the input would show.

import { join } from 'node:path'
import type { Scene, Story, ToolCall, Turn } from '../../src/generators/story.ts'
import { writeStory } from '../../src/generators/write-story.ts'
import { toLines } from '../../src/logs/bytes/encode.ts'
import { sessionDirectory } from '../../src/logs/bytes/layout.ts'
import { refused, reportOf } from '../../tests/support/reports.ts'
import { event, header, inventory, object, string } from '../../tests/support/schemas.ts'
import { type Form, type Input, jsonFiles, put, smallFixtures, storeOf, times } from './inputs.ts'

const EMPTY: Story = { id: 'large', createdAt: 0, cwd: '/srv/project', scenes: [] }

function turn(...calls: Pick<ToolCall, 'output' | 'outcome'>[]): Turn {
  const step = { failures: [], reasoning: [], text: ['Done'], packing: 'rows' as const }
  const steps = [{ ...step, calls: calls.map((call) => ({ name: 'read', args: ['{}'], ...call })) }]
  return { kind: 'turn', prompt: 'Go on', steps, end: 'completed' }
}

function logOf(name: string, scenes: () => Scene[], form: Form = { version: 0 }): Input {
  return storeOf(name, form, () => [{ ...EMPTY, scenes: scenes() }])
}

export function longLine(bytes: number): Input {
  return logOf(`${bytes}-byte-line`, () => [
    turn({ output: 'a line, {"of": [text]}\n'.repeat(bytes / 26), outcome: 'ok' }),
  ])
}

export function manyTurns(count: number, form: Form): Input {
  return logOf(`${count}-turns`, () => times(count, () => turn()), form)
}

/** Each replaces the first message of a surface that is twice as long as there are compactions. */
export function manyCompactions(count: number): Input {
  const compaction: Scene = { kind: 'compaction', nodes: 1, summary: 'So far', fails: false }
  return logOf(`${count}-compactions`, () => [...times(count, () => turn()), ...times(count, () => compaction)])
}

export function manyPrunedResults(count: number): Input {
  return logOf(`${count}-pruned-results`, () => times(count, () => turn({ output: 'Read', outcome: 'pruned' })))
}

export function manyChildren(count: number, form: Form): Input {
  const subagent = { parent: EMPTY.id, label: 'helper', descriptor: true }
  const parent = { ...EMPTY, scenes: [turn()] }
  return storeOf(`${count}-children`, form, () => [
    parent,
    ...times(count, (index) => ({ ...parent, id: `child-${index}`, subagent })),
  ])
}

/** One log in which each turn has a member that no format allows. */
export function manyFaults(count: number): Input {
  const write: Input['write'] = (_seed, root) => {
    const log = writeStory({ ...EMPTY, scenes: times(count, () => turn()) }, 0)
    for (const { type, data } of log.rows) if (type === 'user/message') Object.assign(data as object, { extra: 1 })
    return put(join(sessionDirectory(root, EMPTY), 'session.jsonl'), toLines([log.header, ...log.rows]))
  }
  return { name: `${count}-faults`, write }
}

/** Fixtures, and a config that names them. */
export function project(fixtures: number): Input {
  return {
    name: `${fixtures}-fixtures-project`,
    async write(seed, root) {
      await smallFixtures(fixtures, 4).write(seed, join(root, 'corpus'))
      await put(join(root, 'conformance.config.json'), JSON.stringify({ target: 4, gate: { paths: ['corpus'] } }))
    },
  }
}

/** Two schema inventories, between which each event type gains an optional member. */
export function changedSchemas(types: number): Input {
  const withMembers = (more: object): unknown =>
    inventory(header(4), ...times(types, (index) => event(`acme/${index}`, object({ text: string, ...more }))))
  return jsonFiles(`${types}-event-types`, () => ({
    'before.json': withMembers({}),
    'after.json': withMembers({ 'note?': string }),
  }))
}

export function failedReport(results: number): Input {
  const failure = (index: number): ReturnType<typeof refused> =>
    refused(`group-${index % 50}/${index}/session.jsonl`, { message: `the event type "acme/${index}" is unknown` })
  return jsonFiles(`${results}-failures`, () => ({ 'report.json': reportOf('gate', times(results, failure)) }))
}
