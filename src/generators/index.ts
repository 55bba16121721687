// Valid sessions of every released format, as fast-check arbitraries.

import type { Arbitrary } from 'fast-check'
import type { StoredLog } from '../contract/adapter.ts'
import { familyStories, stories } from './stories.ts'
import { writeStory } from './write-story.ts'

export type { Scene, Step, Story, ToolCall, Turn } from './story.ts'
export { writeStory }

/**
 * Logs of format `version`, with streams, tools, retries, compaction and forks. Each migrates to every later format.
 */
export function sessions(version: number): Arbitrary<StoredLog> {
  return stories.map((story) => writeStory(story, version))
}

/** A parent with its direct children, all in format `version`. */
export function sessionFamilies(version: number): Arbitrary<{ parent: StoredLog; children: StoredLog[] }> {
  return familyStories.map(({ parent, children }) => ({
    parent: writeStory(parent, version),
    children: children.map((child) => writeStory(child, version)),
  }))
}
