// Writes the benchmark's inputs, each when it is first needed.

import { existsSync } from 'node:fs'
import { link, mkdir, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { globSync } from 'tinyglobby'
import type { Compression, StoredLog } from '../../src/contract/adapter.ts'
import type { Story } from '../../src/generators/story.ts'
import { writeStory } from '../../src/generators/write-story.ts'
import { fixtureText } from '../../src/jobs/gate/fixtures/write.ts'
import { encodeLog } from '../../src/logs/bytes/encode.ts'
import { generationFileName, sessionDirectory } from '../../src/logs/bytes/layout.ts'
import { Conversations } from './conversations.ts'

export const MB = 1_000_000
/** About 500 bytes of a v0 log. DSH writes a frame for each append. */
const ROWS_PER_FRAME = 2
const ROWS_PER_STRING = 10_000

/** Fills a directory, most often as a store. Inputs of one name are the same, and share their directory. */
export interface Input {
  name: string
  write: (seed: number, root: string) => Promise<void>
}

export interface Form {
  version: number
  compression?: Compression
  /** DSH refuses each log, and `repair` can bring it back. */
  refused?: boolean
}

function nameOf({ version, compression, refused }: Form): string {
  return `v${version}${compression === 'zstd' ? '-zstd' : ''}${refused ? '-refused' : ''}`
}

/** The session's id is `large`. */
export function oneLog(megabytes: number, form: Form): Input {
  return storeOf(`${megabytes}-MB`, form, (talk) => [talk.story('large', megabytes * MB, form.version)])
}

/** Most sessions are short, and a few long ones hold most of the bytes. */
export function manySessions(count: number, megabytes: number, form: Form): Input {
  return storeOf(`${count}-sessions-${megabytes}-MB`, form, function* (talk) {
    const weights = Array.from({ length: count }, () => 1.06 ** talk.between(0, 100))
    const unit = (megabytes * MB) / weights.reduce((sum, weight) => sum + weight)
    for (const [index, weight] of weights.entries()) yield talk.story(`session-${index}`, weight * unit, form.version)
  })
}

/** Of one short turn each. */
export function smallSessions(count: number, projects: number, form: Form): Input {
  return storeOf(`${count}-small-sessions-${projects}-projects`, form, function* (talk) {
    for (let index = 0; index < count; index++) {
      yield { ...talk.story(`session-${index}`, 1, form.version), cwd: `/srv/project-${index % projects}` }
    }
  })
}

/** Projected, as committed fixtures are. */
export function smallFixtures(count: number, version: number): Input {
  return {
    name: `${count}-fixtures-v${version}`,
    async write(seed, root) {
      const talk = new Conversations(seed)
      for (let index = 0; index < count; index++) {
        const { header, rows } = writeStory(talk.story(`fixture-${index}`, talk.between(1, 12_000), version), version)
        const scenario = join(root, `group-${index % 50}`, `scenario-${index}`)
        await put(join(scenario, generationFileName(version, 'none')), fixtureText(header, rows))
      }
    },
  }
}

/** The log of a store of one session, as the only fixture of a scenario. */
export function asFixture(store: Input): Input {
  return {
    name: `${store.name}-fixture`,
    async write(seed, root) {
      const log = logsIn(await prepare(store, seed, dirname(root)))[0]!
      await mkdir(join(root, 'scenario'))
      await link(log, join(root, 'scenario', basename(log)))
    },
  }
}

export function logsIn(root: string): string[] {
  return globSync('**/session*.jsonl*', { cwd: root, absolute: true })
}

export function storeOf(name: string, form: Form, stories: (talk: Conversations) => Iterable<Story>): Input {
  const { version, compression = 'none', refused } = form
  return {
    name: `${name}-${nameOf(form)}`,
    async write(seed, root) {
      for (const story of stories(new Conversations(seed))) {
        const log = writeStory(story, version)
        if (refused) spoilSources(log)
        const size = compression === 'zstd' ? ROWS_PER_FRAME : ROWS_PER_STRING
        const batches = times(Math.ceil(log.rows.length / size), (at) => log.rows.slice(at * size, (at + 1) * size))
        const path = join(sessionDirectory(root, story), generationFileName(version, compression))
        await put(path, await encodeLog(log.header, batches, compression))
      }
    },
  }
}

/** Gives every other prompt a source that plugins have written, and that this format does not allow. */
function spoilSources({ version, rows }: StoredLog): void {
  const prompts = rows.filter(({ type }) => type === 'user/message')
  for (const { data } of prompts.filter((_, index) => index % 2 === 0)) {
    Object.assign(data as object, { source: version < 4 ? { kind: 'acme' } : { kind: 'plugin', plugin: 'acme' } })
  }
}

/** Each value as a JSON file of that name. */
export function jsonFiles(name: string, files: () => Record<string, unknown>): Input {
  return {
    name,
    async write(_seed, root) {
      for (const [file, value] of Object.entries(files())) await put(join(root, file), JSON.stringify(value))
    },
  }
}

export const nothing = jsonFiles('nothing', () => ({}))

/** The input's directory in `folder`. It is made unless an earlier run with this seed left it complete. */
export async function prepare({ name, write }: Input, seed: number, folder: string): Promise<string> {
  const root = join(folder, `${name}-${seed}`)
  if (existsSync(`${root}.complete`)) return root
  await rm(root, { recursive: true, force: true })
  await mkdir(root, { recursive: true })
  await write(seed, root)
  await writeFile(`${root}.complete`, '')
  return root
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index))
}

export async function put(path: string, content: string | Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true })
  await writeFile(path, content)
}
