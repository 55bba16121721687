// Reads the edge packages of a checkout, and its catalog package.

import { z } from 'zod'
import { type EdgeMetadata, edgeMetadataSchema } from '../../project/edge-package.ts'
import { lazy } from './check.ts'
import { type Checkout, parseShape } from './checkout.ts'

const FOLDER = 'packages/session'
export const CATALOG_DIRECTORY = `${FOLDER}/session-format-catalog`
export const CATALOG_MANIFEST = `${CATALOG_DIRECTORY}/package.json`
const UPSTREAM_PREFIX = '@deepseek-ai/dsh-'

const ranges = z.record(z.string(), z.unknown()).default({})
const catalogManifestSchema = z.object({
  name: z.string().optional(),
  dependencies: ranges,
  peerDependencies: ranges,
  devDependencies: ranges,
})
const edgeManifestSchema = z.object({
  name: z.string().min(1),
  dependencies: ranges,
  dsh: z.object({ sessionFormatMigration: edgeMetadataSchema }, 'the package lacks dsh.sessionFormatMigration'),
})

export interface EdgeManifest {
  directory: string
  /** Its package.json. */
  file: string
  name: string
  dependencies: Record<string, unknown>
  metadata: EdgeMetadata
}

interface EdgePackage extends Pick<EdgeManifest, 'directory'> {
  /** What the directory's name says after `session-format-`, such as `v3-to-v4`. */
  label: string
  read: () => Promise<EdgeManifest>
}

export interface Packages {
  edges: EdgePackage[]
  /** The edges whose manifests are sound, by source version. The others have failed checks of their own. */
  soundEdges: () => Promise<EdgeManifest[]>
  catalog: () => Promise<z.infer<typeof catalogManifestSchema>>
  /** What the checkout's package names start with. A fork that renames them all is told by its catalog's name. */
  prefix: () => Promise<string>
}

export function packagesOf(checkout: Checkout): Packages {
  const edges = checkout
    .list(FOLDER)
    .filter((name) => /^session-format-v.*-to-v/.test(name) && checkout.has(`${FOLDER}/${name}/package.json`))
    .toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true }))
    .map((name) => {
      const directory = `${FOLDER}/${name}`
      return { directory, label: name.slice('session-format-'.length), read: lazy(() => readEdge(checkout, directory)) }
    })
  const catalog = lazy(async () =>
    parseShape(catalogManifestSchema, await checkout.json(CATALOG_MANIFEST), 'unreadable-file', CATALOG_MANIFEST),
  )
  return {
    edges,
    catalog,
    soundEdges: lazy(async () => {
      const outcomes = await Promise.allSettled(edges.map(({ read }) => read()))
      const sound = outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []))
      return sound.toSorted((a, b) => a.metadata.from - b.metadata.from)
    }),
    prefix: lazy(async () => {
      const name = await catalog().then(
        (manifest) => manifest.name,
        () => undefined,
      )
      return /^(.*)session-format-catalog$/.exec(name ?? '')?.[1] ?? UPSTREAM_PREFIX
    }),
  }
}

async function readEdge(checkout: Checkout, directory: string): Promise<EdgeManifest> {
  const file = `${directory}/package.json`
  const { name, dependencies, dsh } = parseShape(
    edgeManifestSchema,
    await checkout.json(file),
    'edge-metadata-invalid',
    file,
  )
  return { directory, file, name, dependencies, metadata: dsh.sessionFormatMigration }
}
