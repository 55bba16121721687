// Reads a schema inventory or a change record's snapshot, in either layout, and verifies every root.

import { z } from 'zod'
import { tally } from '../../../base/collections.ts'
import { isCount, isObject } from '../../../formats/kernel/json.ts'
import type { Finding } from '../../../report/model.ts'
import { Unusable } from '../check.ts'
import { parseShape } from '../checkout.ts'
import { problem } from '../codes.ts'
import { canonical, digestOf, hasPolicy, hasTidyUnions, reachable } from './canonical.ts'
import {
  alternativesOf,
  type Graph,
  inlineNodeSchema,
  propertyOf,
  requiredLiteral,
  SchemaLimitError,
  tableNodeSchema,
} from './graph.ts'
import { policyFaults } from './source-policy.ts'

export const HEADER_ROOT = 'SessionHeader'
const KINDS_OF_FIXED_ROOTS = new Map([
  [HEADER_ROOT, 'header'],
  ['JsonlHeaderLine', 'header'],
  ['SessionEventEnvelope', 'envelope'],
])
/** A node table's keys are the first digits of digests. */
const TABLE_KEY_LENGTH = 16

export const digestSchema = z.string().regex(/^[\da-f]{64}$/, 'expected a SHA-256 digest')

const rootSchema = z.strictObject({
  key: z.string(),
  kind: z.enum(['header', 'envelope', 'event']),
  event: z.string().min(1).optional(),
  surface: z.boolean().optional(),
  digest: digestSchema,
})
// `types` is an index for people, on which no verdict rests.
const common = z.strictObject({ formatVersion: z.literal([1, 2]), types: z.array(z.unknown()) })
const inlineLayout = common.extend({
  roots: z.array(
    rootSchema.extend({ schema: z.strictObject({ root: z.literal(0), nodes: z.array(inlineNodeSchema).min(1) }) }),
  ),
})
const tableLayout = common.extend({ roots: z.array(rootSchema), nodes: z.record(z.string(), tableNodeSchema) })

type DeclaredRoot = z.infer<typeof rootSchema>

export interface SchemaRoot extends DeclaredRoot {
  graph: Graph
}

/** By key. */
export type Inventory = ReadonlyMap<string, SchemaRoot>

interface StoredRoot {
  declared: DeclaredRoot
  extract(): Graph | undefined
  /** The nodes as the inline layout has them. */
  inline?: Graph
}

/**
 * @param archived An archive of an old format may leave a surface event's `surfaceOp` optional.
 * @throws Unusable with every fault.
 */
export function parseInventory(value: unknown, file: string, archived = false): Inventory {
  const { formatVersion, roots } = storedRoots(value, file)
  const invalid = (key: string, fault: string) => problem('inventory-invalid', `${key} ${fault}`, file)
  const inventory = new Map<string, SchemaRoot>()

  function admit({ declared, inline, ...stored }: StoredRoot): Finding[] {
    const { key } = declared
    const reached = stored.extract()
    if (!reached) return [invalid(key, 'refers to a node that is not there')]
    const graph = canonical(reached)
    const digest = digestOf(graph)
    if (!hasTidyUnions(graph) || (inline && digestOf(inline) !== digest))
      return [invalid(key, 'is not in canonical form')]
    if (digest !== declared.digest)
      return [problem('schema-digest-mismatch', `${key} has the digest ${digest}, not ${declared.digest}`, file)]
    inventory.set(key, { ...declared, graph })
    const policies =
      formatVersion === 1 && hasPolicy(graph)
        ? ['has a source policy, which needs formatVersion 2']
        : policyFaults(graph)
    return [...rootFaults({ ...declared, graph }, archived), ...policies].map((fault) => invalid(key, fault))
  }

  const repeated = tally(roots.map(({ declared }) => declared.key)).filter(([, count]) => count > 1)
  const findings = [
    ...repeated.map(([key]) => invalid(key, 'is listed more than once')),
    ...roots.flatMap((root) => withinLimits(root.declared.key, file, () => admit(root))),
  ]
  if (findings.length > 0) throw new Unusable(findings)
  return inventory
}

/** Gives a finding in place of `judge`'s when the root is past one of our limits. */
function withinLimits(key: string, file: string, judge: () => Finding[]): Finding[] {
  try {
    return judge()
  } catch (error) {
    if (!(error instanceof SchemaLimitError)) throw error
    return [problem('schema-limit', `${key} ${error.message}`, file)]
  }
}

/** The format that an inventory or snapshot describes, if it says so. */
export function headerVersion(inventory: Inventory): number | undefined {
  return versionOf(inventory.get(HEADER_ROOT))
}

export function versionOf(header: SchemaRoot | undefined): number | undefined {
  const version = header && requiredLiteral(header.graph, 0, 'version')
  return isCount(version) ? version : undefined
}

export function keysOf(...inventories: ReadonlyMap<string, unknown>[]): string[] {
  return [...new Set(inventories.flatMap((inventory) => [...inventory.keys()]))].toSorted()
}

function storedRoots(value: unknown, file: string): { formatVersion: number; roots: StoredRoot[] } {
  if (isObject(value) && 'nodes' in value) {
    const { formatVersion, roots, nodes } = parseShape(tableLayout, value, 'inventory-invalid', file)
    const table = new Map(Object.entries(nodes))
    const extract = (digest: string) => reachable(digest.slice(0, TABLE_KEY_LENGTH), (key) => table.get(key))
    return { formatVersion, roots: roots.map((declared) => ({ declared, extract: () => extract(declared.digest) })) }
  }
  const { formatVersion, roots } = parseShape(inlineLayout, value, 'inventory-invalid', file)
  return {
    formatVersion,
    roots: roots.map(({ schema: { nodes }, ...declared }) => ({
      declared,
      inline: nodes,
      extract: () => reachable(0, (index) => nodes[index]),
    })),
  }
}

function rootFaults({ key, kind, event, surface, graph }: SchemaRoot, archived: boolean): string[] {
  const repeatsName = graph.some(
    (node) => node.kind === 'object' && new Set(node.properties.map(({ name }) => name)).size < node.properties.length,
  )
  if (repeatsName) return ['has an object that repeats a property']
  if (kind !== 'event') {
    const isKnown = KINDS_OF_FIXED_ROOTS.get(key) === kind && event === undefined && surface === undefined
    return isKnown ? [] : [`is not a ${kind} root that DSH has`]
  }
  if (event === undefined || key !== `event:${event}` || surface === undefined)
    return ['must have the event that its key names, and surface']

  const alternatives = alternativesOf(graph, 0)
  if (alternatives.some((index) => requiredLiteral(graph, index, 'type') !== event))
    return ['does not require its own event type']
  const fitsSurface = (index: number) => {
    const operation = propertyOf(graph, index, 'surfaceOp')
    return surface ? operation !== undefined && (archived || !operation.optional) : operation === undefined
  }
  return alternatives.every(fitsSurface)
    ? []
    : [surface ? 'is a surface event, but does not require surfaceOp' : 'has surfaceOp, but is no surface event']
}
