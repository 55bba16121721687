// Persisted types written as nested values, and the inventories that DSH would store for them.

import { canonical, digestOf, reachable } from '../../src/jobs/release/schema/canonical.ts'
import { relinked } from '../../src/jobs/release/schema/graph.ts'

/** A node whose references are the nodes themselves. */
export type Type = any

const primitive = (type: string): Type => ({ kind: 'primitive', type })
export const [string, number, boolean, nothing, never] = ['string', 'number', 'boolean', 'null', 'never'].map(primitive)
export const literal = (value: unknown): Type => ({ kind: 'literal', value })
export const array = (element: Type): Type => ({ kind: 'array', element })
export const union = (...types: Type[]): Type => ({ kind: 'union', types })
export const tuple = (...types: Type[]): Type => ({
  kind: 'tuple',
  elements: types.map((type) => ({ type, optional: false, rest: false })),
})

/** A name that ends in `?` is optional. */
export function object(members: Record<string, Type>, ...indices: [key: Type, value: Type][]): Type {
  const properties = Object.entries(members).map(([name, type]) => ({
    name: name.replace(/\?$/, ''),
    type,
    optional: name.endsWith('?'),
  }))
  return { kind: 'object', properties, indices: indices.map(([key, value]) => ({ key, value })) }
}

/** A message whose source has these alternatives, with the attribution policy unless `attributionKinds` is left out. */
export function message(sources: Type[], attributionKinds?: string[], role = 'user'): Type {
  const type = object({ source: sources.length === 1 ? sources[0] : union(...sources), role: literal(role) })
  const binding = `session.${role}-message.source`
  const policy = {
    version: 1,
    policy: 'session-source-attribution',
    binding,
    discriminator: 'kind',
    unknownKinds: 'preserve',
    attributionKinds,
  }
  if (attributionKinds) type.properties[0].compatibility = policy
  return type
}

export const source = (kind: string, members = {}): Type => object({ kind: literal(kind), ...members })

export function stored(type: Type) {
  const nodes = canonical(reachable(type, (node) => node)!)
  return { digest: digestOf(nodes), schema: { root: 0, nodes } }
}

export function event(name: string, data: Type, { surface = false, envelope = {} } = {}) {
  const type = object({ type: literal(name), seq: number, data, ...(surface && { surfaceOp: string }), ...envelope })
  return { key: `event:${name}`, kind: 'event', event: name, surface, ...stored(type) }
}

export function header(version: number, members = {}) {
  const known = {
    'agentPreset?': string,
    'cwd?': string,
    id: string,
    'parentSession?': string,
    createdAt: number,
    'delegationDepth?': number,
    isSeeded: boolean,
    'origin?': literal('subagent'),
  }
  return {
    key: 'SessionHeader',
    kind: 'header',
    ...stored(object({ ...known, version: literal(version), ...members })),
  }
}

export type StoredRoot = ReturnType<typeof header>

export const inventory = (...roots: StoredRoot[]) => ({ formatVersion: 2, roots, types: [] })

/** The same inventory in the layout of later releases. */
export function nodeTable(...roots: StoredRoot[]) {
  const entries = roots.flatMap(({ schema: { nodes } }) => {
    const keys = nodes.map((_, start) => digestOf(canonical(reachable(start, (index) => nodes[index])!)).slice(0, 16))
    return nodes.map((node, index) => [keys[index], relinked(node, (child) => keys[child] as never)])
  })
  return {
    formatVersion: 2,
    roots: roots.map((root) => ({ ...root, schema: undefined })),
    types: [],
    nodes: Object.fromEntries(entries),
  }
}
