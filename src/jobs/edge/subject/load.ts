// Imports an edge and gathers its parts. What is wrong with its declaration is a verdict, and so is not thrown.

import { CannotRunError } from '../../../base/job.ts'
import { isCount, membersOf } from '../../../formats/kernel/json.ts'
import type { EdgeSettings } from '../../../project/config/edge.ts'
import { type EdgeMetadata, edgeMetadataSchema, exportMismatches, ROLES } from '../../../project/edge-package.ts'
import { importModule, type ModuleExports } from '../../../project/modules.ts'
import { describeIssues } from '../../../report/input.ts'
import type { Edge } from '../edge.ts'
import { referenceEdge } from '../reference.ts'
import { declarationOf, type Location } from './locate.ts'

export type Settings = Omit<EdgeSettings, 'module'>

export interface LoadedEdge {
  edge: Edge
  exports: ModuleExports
}

/** A sentence for each fault of the declaration, and the edge if it can be run. It then may lack its source codec. */
export type Loading = { faults: string[] } | (LoadedEdge & { faults: string[] })

const METHODS = {
  migration: ['migrateHeader', 'validateTargetHeader', 'createStage'],
  sourceCodec: ['decodeHeader', 'createDecoder'],
  targetCodec: ['decodeHeader', 'createDecoder'],
} as const

/** Throws `CannotRunError` for a module that does not load, or that is no edge at all. */
export async function loadEdge(location: Location, settings: Settings): Promise<Loading> {
  if (location.kind === 'reference') return fromBareExports({ ...referenceEdge(location.toVersion) }, settings)
  const declared = location.kind === 'package' && edgeMetadataSchema.safeParse(declarationOf(location.home))
  if (declared && declared.error) {
    return { faults: describeIssues(declared.error).map((issue) => `dsh.sessionFormatMigration: ${issue}`) }
  }
  const exports = await importModule(location.file, { role: 'edge', sources: true })
  if (declared) return gather(declared.data, exports, settings)
  return fromBareExports('migration' in exports ? exports : membersOf(exports.default), settings)
}

export function fromBareExports(exports: ModuleExports, settings: Settings): Loading {
  if (exports.migration === undefined) {
    throw new CannotRunError(
      'That is no edge: it neither exports `migration` nor is a package with dsh.sessionFormatMigration.',
    )
  }
  const { fromVersion: from, toVersion: to } = membersOf(exports.migration)
  if (!isCount(from) || !isCount(to)) return { faults: ['fromVersion and toVersion must be whole numbers from 0'] }
  const names = Object.fromEntries(ROLES.map((role) => [role, role]))
  return gather({ from, to, export: '.', ...names } as EdgeMetadata, exports, settings)
}

function gather(metadata: EdgeMetadata, exports: ModuleExports, settings: Settings): Loading {
  const { from, to } = metadata
  const mismatches = exportMismatches(metadata, exports)
  // The chain below has that codec too, so its absence need not stop the other laws.
  const lacksCodec = exports[metadata.sourceCodec] === undefined
  const roles = Object.entries(METHODS).filter(([role]) => !lacksCodec || role !== 'sourceCodec')
  const faults = [
    ...mismatches,
    ...(mismatches.length > Number(lacksCodec) ? [] : memberFaults(metadata, exports, roles)),
  ]
  if (to !== from + 1)
    faults.unshift(`an edge leads to the adjacent version, but this one leads from v${from} to v${to}`)
  if (faults.length > Number(lacksCodec)) return { faults }
  const parts = Object.fromEntries(ROLES.map((role) => [role, exports[metadata[role]]]))
  return {
    edge: { ...parts, createMigration: factoryOf(metadata.migration, exports, settings) } as Edge,
    exports,
    faults,
  }
}

/** DSH's kernel copies the own members of each part, which loses the methods of a class. */
function memberFaults(metadata: EdgeMetadata, exports: ModuleExports, roles: [string, readonly string[]][]): string[] {
  const { name } = membersOf(exports[metadata.migration])
  const unnamed = typeof name === 'string' && name !== '' ? [] : [`${metadata.migration} has no name`]
  const missing = roles.flatMap(([role, methods]) => {
    const exported = metadata[role as keyof typeof METHODS]
    const copy = { ...membersOf(exports[exported]) }
    return methods
      .filter((method) => typeof copy[method] !== 'function')
      .map((method) => `${exported} has no function ${method} of its own`)
  })
  return [...unnamed, ...missing]
}

/** DSH names the factory of `sessionFormatV3ToV4` as `createSessionFormatV3ToV4`. */
function factoryOf(migration: string, exports: ModuleExports, { factory, facts }: Settings): unknown {
  const create = exports[factory ?? `create${migration.charAt(0).toUpperCase()}${migration.slice(1)}`]
  if (typeof create === 'function') return (children: unknown): unknown => create(facts ?? children)
  if (factory !== undefined)
    throw new CannotRunError(`The edge exports no function ${factory}, which the config names.`)
  return undefined
}
