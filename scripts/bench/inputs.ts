// Writes the benchmark's inputs, each when it is first needed.

import { mkdir, stat, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Compression } from '../../src/contract/adapter.ts'
import type { Story } from '../../src/generators/story.ts'
import { writeStory } from '../../src/generators/write-story.ts'
import { fixtureText } from '../../src/jobs/gate/fixtures/write.ts'
import { encodeLog } from '../../src/logs/bytes/encode.ts'
import { generationFileName, sessionDirectory } from '../../src/logs/bytes/layout.ts'
import { Conversations } from './conversations.ts'

export const MB = 1_000_000
const BYTES_PER_FRAME = 500

/** A directory that holds one input, in DSH's layout. */
export type Input = (seed: number, root: string) => Promise<void>

/** The name is that of its directory. */
export type NamedInput = [name: string, input: Input]

export function oneLog(bytes: number, version: number, compression: Compression): Input {
  return (seed, root) => store(root, new Conversations(seed).story('large', bytes), version, compression, bytes)
}

/** Most sessions are short, and a few long ones hold most of the bytes. */
export function manySessions(count: number, totalBytes: number, version: number): Input {
  return async (seed, root) => {
    const conversations = new Conversations(seed)
    const weights = Array.from({ length: count }, () => 1.06 ** conversations.between(0, 100))
    const unit = totalBytes / weights.reduce((sum, weight) => sum + weight)
    for (const [index, weight] of weights.entries()) {
      await store(root, conversations.story(`session-${index}`, weight * unit), version, 'none', 0)
    }
  }
}

/** Projected, as committed fixtures are. */
export function smallFixtures(count: number): Input {
  return async (seed, root) => {
    const conversations = new Conversations(seed)
    for (let index = 0; index < count; index++) {
      const { header, rows } = writeStory(conversations.story(`fixture-${index}`, conversations.between(1, 12_000)), 0)
      await put(join(root, `group-${index % 50}`, `scenario-${index}`, 'session.jsonl'), fixtureText(header, rows))
    }
  }
}

/** These very stories, uncompressed. */
export function storeOf(version: number, stories: (conversations: Conversations) => Story[]): Input {
  return async (seed, root) => {
    for (const story of stories(new Conversations(seed))) await store(root, story, version, 'none', 0)
  }
}

/** Each value as a JSON file of that name. */
export function jsonFiles(files: () => Record<string, unknown>): Input {
  return async (_seed, root) => {
    for (const [name, value] of Object.entries(files())) await put(join(root, name), JSON.stringify(value))
  }
}

/** Makes the input unless an earlier run with this seed left it complete. */
export async function prepare(input: Input, seed: number, root: string): Promise<void> {
  if (await stat(`${root}.complete`).catch(() => undefined)) return
  await mkdir(root, { recursive: true })
  await input(seed, root)
  await writeFile(`${root}.complete`, '')
}

async function store(
  root: string,
  story: Story,
  version: number,
  compression: Compression,
  bytes: number,
): Promise<void> {
  const { header, rows } = writeStory(story, version)
  const frames = compression === 'zstd' ? bytes / BYTES_PER_FRAME : Math.ceil(rows.length / 10_000)
  const boundary = (frame: number): number => Math.floor((frame * rows.length) / frames)
  const batches = Array.from({ length: frames }, (_, frame) => rows.slice(boundary(frame), boundary(frame + 1)))
  const path = join(sessionDirectory(root, story), generationFileName(version, compression))
  await put(path, await encodeLog(header, batches, compression))
}

export async function put(path: string, content: string | Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true })
  await writeFile(path, content)
}
