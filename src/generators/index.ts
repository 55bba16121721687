// Valid sessions of every released format, as fast-check arbitraries.

import type { Arbitrary } from 'fast-check'
import type { StoredLog } from '../contract/adapter.ts'
import { familyStories, stories } from './stories.ts'
import type { Story } from './story.ts'
import { usable } from './usable.ts'
import { writeStory } from './write-story.ts'

export type { Scene, Step, Story, ToolCall, Turn } from './story.ts'
export { writeStory }

export interface SessionOptions {
  /** Also sessions that DSH stores and migrates, but may not go on with. Use it to test a provider or an edge. */
  awkward?: boolean
}

function writerOf(version: number, { awkward }: SessionOptions): (story: Story) => StoredLog {
  return (story) => writeStory(awkward ? story : usable(story), version)
}

/**
 * Logs of format `version`, with streams, tools, retries, compaction and forks. Each migrates to every later format.
 */
export function sessions(version: number, options: SessionOptions = {}): Arbitrary<StoredLog> {
  return stories.map(writerOf(version, options))
}

/** A parent with its direct children, all in format `version`. */
export function sessionFamilies(
  version: number,
  options: SessionOptions = {},
): Arbitrary<{ parent: StoredLog; children: StoredLog[] }> {
  const write = writerOf(version, options)
  return familyStories.map(({ parent, children }) => ({ parent: write(parent), children: children.map(write) }))
}
