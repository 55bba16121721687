import { readFile } from 'node:fs/promises'
import { packagePath } from '../../../base/own-package.ts'
import { type EdgeMetadata, edgeMetadataSchema } from '../../../project/edge-package.ts'
import type { Package } from '../../../project/packages.ts'
import { declarationOf } from '../../edge/subject/locate.ts'
import type { Starter } from '../starter.ts'

/** What differs between an edge that stands alone and one inside a checkout. */
export interface EdgePlacement extends Omit<Starter, 'config'> {
  /** From the working directory. The paths of `files` start here. */
  folder: string
  config?: Starter['config']
}

export interface EdgePackage extends Package {
  metadata: EdgeMetadata
}

/** Oldest first. */
export function edgesAmong(packages: readonly Package[]): EdgePackage[] {
  const edges = packages.flatMap((home) => {
    const { data: metadata } = edgeMetadataSchema.safeParse(declarationOf(home))
    return metadata ? { ...home, metadata } : []
  })
  return edges.toSorted((a, b) => a.metadata.to - b.metadata.to)
}

export async function templates(paths: readonly string[]): Promise<Starter['files']> {
  const read = (path: string): Promise<string> => readFile(packagePath('src/jobs/init/edge/template', path), 'utf8')
  return Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await read(path)] as const)))
}
