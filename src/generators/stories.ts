// fast-check arbitraries for stories. They shrink toward one short turn, and then toward an empty log.

import fc from 'fast-check'
import { contextNames } from './messages.ts'
import { noteTypes } from './notes.ts'
import type { Scene, Step, Story, ToolCall, Turn } from './story.ts'

const rarely = <T>(value: fc.Arbitrary<T>): fc.Arbitrary<T | undefined> =>
  fc.oneof({ withCrossShrink: true }, { weight: 3, arbitrary: fc.constant(undefined) }, value)
const flag = rarely(fc.constant(true))

const text = fc.oneof(
  { withCrossShrink: true },
  { weight: 4, arbitrary: fc.constantFrom('a', 'Hello', ' there', '你好', '🙂', '', ' ', '\n') },
  fc.constantFrom('"\\', '\u0000', '\ud800', '\u2028', '__proto__'),
  fc.string({ unit: 'grapheme', maxLength: 12 }),
)
const fragments = fc.array(text, { maxLength: 4 })

const toolCall: fc.Arbitrary<ToolCall> = fc.record({
  name: fc.constantFrom('read', 'run_code'),
  args: fragments,
  output: text,
  outcome: fc.constantFrom('ok', 'error', 'pruned', 'dispatches', 'never-started'),
})

const step: fc.Arbitrary<Step> = fc.record({
  system: rarely(text),
  failures: rarely(fc.array(fragments, { maxLength: 2 })).map((failures) => failures ?? []),
  reasoning: fragments,
  text: fragments,
  calls: fc.array(toolCall, { maxLength: 2 }),
  interrupted: flag,
  packing: fc.constantFrom('rows', 'events', 'mixed'),
})

const turn: fc.Arbitrary<Turn> = fc.record({
  kind: fc.constant('turn'),
  prompt: text,
  attachment: rarely(fc.constantFrom('image', 'offloaded-image', 'file')),
  context: rarely(fc.constantFrom(...contextNames)),
  steps: fc.array(step, { maxLength: 2 }),
  end: fc.constantFrom('completed', 'max-tokens', 'aborted', 'error'),
})

const scene: fc.Arbitrary<Scene> = fc.oneof(
  { weight: 5, arbitrary: turn },
  { weight: 4, arbitrary: fc.record({ kind: fc.constant('note'), type: fc.constantFrom(...noteTypes) }) },
  fc.record({ kind: fc.constant('title'), text, generated: fc.boolean() }),
  fc.record({
    kind: fc.constant('compaction'),
    nodes: fc.integer({ min: 1, max: 4 }),
    summary: text,
    fails: fc.boolean(),
  }),
  { weight: 2, arbitrary: fc.constantFrom<Scene>({ kind: 'command' }, { kind: 'delivery' }, { kind: 'restart' }) },
)
const scenes = fc.array(scene, { maxLength: 6 })

/** Any story, forks included. */
export const stories: fc.Arbitrary<Story> = fc.record({
  id: fc.constantFrom('session-1', 'Session 2', '会话'),
  createdAt: fc.nat(2 ** 31 - 1).map((seconds) => seconds * 1000),
  cwd: rarely(fc.constant('/srv/app')),
  agentPreset: rarely(fc.constantFrom('code', 'minimal')),
  inherited: rarely(scenes),
  scenes,
  early: flag,
  unfinished: flag,
})

const childStories = fc.array(fc.record({ story: stories, descriptor: fc.boolean(), listed: fc.boolean() }), {
  minLength: 1,
  maxLength: 3,
})

/** A parent and its subagents. A child may lack its descriptor, and the parent may not list it. */
export const familyStories: fc.Arbitrary<{ parent: Story; children: Story[] }> = fc
  .tuple(stories, childStories)
  .map(([parent, drawn]) => {
    const entries: Scene[] = []
    const children = drawn.map(({ story, descriptor, listed }, index) => {
      const [id, label] = [`${parent.id}-child-${index + 1}`, `Task ${index + 1}`]
      if (listed) entries.push({ kind: 'child', id, createdAt: story.createdAt, label })
      return { ...story, id, subagent: { parent: parent.id, label, descriptor } }
    })
    return { parent: { ...parent, scenes: [...entries, ...parent.scenes] }, children }
  })
