// An edge inside a DSH checkout or fork: named and laid out like the last one there, and built on its package.

import { dirname, join } from 'node:path'
import { CannotRunError } from '../../../base/job.ts'
import { slashPath } from '../../../base/paths.ts'
import { membersOf } from '../../../formats/kernel/json.ts'
import type { EdgeMetadata } from '../../../project/edge-package.ts'
import { type Manifest, workspacePackages } from '../../../project/packages.ts'
import { releasedVocabulary } from '../../edge/extend.ts'
import { writerVocabulary } from '../../edge/subject/vocabulary.ts'
import { type EdgePlacement, edgesAmong } from './plan.ts'

const FIRST_VERSION_WITH_SEED_MARKERS = 2
const COPIED_MEMBERS = ['version', 'private', 'publishConfig', 'type', 'main', 'types', 'exports', 'files', 'license']

/** Nothing outside a workspace that has edges. */
export async function checkoutPlan({ cwd, dir }: { cwd: string; dir?: string }): Promise<EdgePlacement | undefined> {
  const workspace = await workspacePackages(cwd)
  const last = edgesAmong(workspace).at(-1)
  if (!last) return undefined
  const from = last.metadata.to
  const kernel = workspace.map(({ manifest }) => manifest.name).find((name) => name?.endsWith('session-format'))
  if (kernel === undefined) return undefined
  if (from < FIRST_VERSION_WITH_SEED_MARKERS) {
    throw new CannotRunError(`The starter builds on format v2 or later, but this checkout ends at v${from}.`)
  }

  const label = `session-format-v${from}-to-v${from + 1}`
  const previous = String(last.manifest.name)
  const name = previous.replace(/(session-format-v\d+-to-v\d+)?$/, (old) => (old ? label : `-${label}`))
  const metadata = metadataAfter(last.metadata)
  const eventTypes = (await writerVocabulary(workspace, from)) ?? [...releasedVocabulary(from)]
  return {
    folder: dir ?? slashPath(cwd, join(dirname(last.directory), label)),
    files: {
      'package.json': manifestText(last.manifest, name, kernel, metadata),
      'src/index.ts': indexText(metadata),
      'src/previous.ts': previousText({ name, kernel, previous, eventTypes }, last.metadata),
    },
    packages: ['dsh-session-conformance'],
    steps: [
      "Give the package a tsconfig.json like its neighbour's, and list it in the catalog package's dependencies.",
      `Raise SESSION_FORMAT_VERSION to ${from + 1}, regenerate the catalog, and run: npx dsh-conformance release`,
    ],
  }
}

/** The names follow DSH's convention, and the source codec keeps the name that it has in the edge before. */
function metadataAfter({ to: from, targetCodec }: EdgeMetadata): EdgeMetadata {
  const to = from + 1
  return {
    from,
    to,
    export: '.',
    migration: `sessionFormatV${from}ToV${to}`,
    sourceCodec: targetCodec,
    targetCodec: `releasedV${to}SessionFormatCodec`,
    targetHeaderValidator: `assertReleasedV${to}Header`,
    targetRestorer: `restoreReleasedV${to}Artifact`,
  }
}

function manifestText(previous: Manifest, name: string, kernel: string, metadata: EdgeMetadata): string {
  const range = membersOf(previous.dependencies)[kernel] ?? '*'
  const manifest = {
    name,
    ...Object.fromEntries(COPIED_MEMBERS.map((key) => [key, previous[key]])),
    dsh: { sessionFormatMigration: metadata },
    dependencies: { [kernel]: range, [String(previous.name)]: range },
    peerDependencies: previous.peerDependencies,
    devDependencies: previous.peerDependencies,
  }
  return `${JSON.stringify(manifest, null, 2)}\n`
}

function indexText(names: EdgeMetadata): string {
  return `export { eventTypes } from './events.ts'
export { targetHeaderValidator as ${names.targetHeaderValidator} } from './header.ts'
export { migration as ${names.migration} } from './migration.ts'
export { RELEASED_V${names.from}_EVENT_TYPES, sourceCodec as ${names.sourceCodec} } from './previous.ts'
export { targetCodec as ${names.targetCodec}, targetRestorer as ${names.targetRestorer} } from './target.ts'
`
}

interface Sources {
  name: string
  kernel: string
  previous: string
  eventTypes: string[]
}

function previousText({ name, kernel, previous, eventTypes }: Sources, last: EdgeMetadata): string {
  return `// All that this edge takes from the format before it. That format is released, so nothing here needs to change.

import { SessionFormatUnsupportedMigrationError } from '${kernel}'

export type {
  SessionFormatArtifact as Artifact,
  SessionFormatCodec as Codec,
  SessionFormatCurrentEncoder as Encoder,
  SessionFormatEvent as SessionEvent,
  SessionFormatHeader as SessionHeader,
  SessionFormatMigration as Migration,
} from '${kernel}'
export {
  ${last.targetCodec} as sourceCodec,
  ${last.targetHeaderValidator} as assertSourceHeader,
  ${last.targetRestorer} as restoreSource,
} from '${previous}${last.export.slice(1)}'

export const NAME = '${name}'
export const FROM = ${last.to}
export const TO = ${last.to + 1}

/** Keep it equal to the vocabulary of the last build that writes v${last.to}, and never change it after that. */
export const RELEASED_V${last.to}_EVENT_TYPES: ReadonlySet<string> = new Set([
${eventTypes
  .toSorted()
  .map((type) => `  '${type}',`)
  .join('\n')}
])
export { RELEASED_V${last.to}_EVENT_TYPES as sourceEventTypes }

/** For a log that is intact, but has no form in the new format. */
export function unsupported(message: string): Error {
  return new SessionFormatUnsupportedMigrationError(message)
}
`
}
