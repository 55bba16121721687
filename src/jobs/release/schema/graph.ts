// A persisted type, as a graph of nodes that refer to each other by position. It may have cycles.

import { z } from 'zod'

const policySchema = z.strictObject({
  version: z.literal(1),
  policy: z.literal('session-source-attribution'),
  binding: z.enum(['session.user-message.source', 'session.developer-message.source']),
  discriminator: z.literal('kind'),
  unknownKinds: z.literal('preserve'),
  attributionKinds: z.array(z.string().min(1)),
})

/** Members stand in the order in which digests take them, and parsing puts them in that order. */
function nodeSchema<Reference extends number | string>(type: z.ZodType<Reference>) {
  const optional = z.boolean()
  const property = z.strictObject({ name: z.string(), type, optional, compatibility: policySchema.optional() })
  return z.discriminatedUnion('kind', [
    z.strictObject({ kind: z.literal('primitive'), type: z.enum(['null', 'boolean', 'number', 'string', 'never']) }),
    z.strictObject({ kind: z.literal('literal'), value: z.union([z.string(), z.boolean(), z.number()]) }),
    z.strictObject({ kind: z.literal('opaque'), reason: z.enum(['any', 'unknown']) }),
    z.strictObject({ kind: z.literal('array'), element: type }),
    z.strictObject({
      kind: z.literal('tuple'),
      elements: z.array(z.strictObject({ type, optional, rest: z.boolean() })),
    }),
    z.strictObject({
      kind: z.literal('object'),
      properties: z.array(property),
      indices: z.array(z.strictObject({ key: type, value: type })),
    }),
    z.strictObject({ kind: z.literal('union'), types: z.array(type).min(1) }),
  ])
}

export const inlineNodeSchema = nodeSchema(z.int())
export const tableNodeSchema = nodeSchema(z.string())

export type SourcePolicy = z.infer<typeof policySchema>

export interface Property<Reference = number> {
  name: string
  type: Reference
  optional: boolean
  compatibility?: SourcePolicy
}

export type Node<Reference = number> =
  | { kind: 'primitive'; type: string }
  | { kind: 'literal'; value: string | boolean | number }
  | { kind: 'opaque'; reason: string }
  | { kind: 'array'; element: Reference }
  | { kind: 'tuple'; elements: { type: Reference; optional: boolean; rest: boolean }[] }
  | { kind: 'object'; properties: Property<Reference>[]; indices: { key: Reference; value: Reference }[] }
  | { kind: 'union'; types: Reference[] }

export type NodeOf<Kind extends Node['kind']> = Extract<Node, { kind: Kind }>

/** Its root is node 0, and every reference is in range. */
export type Graph = readonly Node[]

/** Far above any real type. It bounds the stack, and the rounds that tell nodes apart. */
export const MAX_DEPTH = 256

export class SchemaLimitError extends Error {}

export function tooDeep(): SchemaLimitError {
  return new SchemaLimitError(`is past the limit of ${MAX_DEPTH} levels of nesting`)
}

export function referencesOf<Reference>(node: Node<Reference>): Reference[] {
  switch (node.kind) {
    case 'array':
      return [node.element]
    case 'tuple':
      return node.elements.map(({ type }) => type)
    case 'object':
      return [...node.properties.map(({ type }) => type), ...node.indices.flatMap(({ key, value }) => [key, value])]
    case 'union':
      return node.types
    default:
      return []
  }
}

/** The node with each reference replaced, and with whatever has no order of its own in canonical order. */
export function relinked<Reference>(node: Node<Reference>, link: (reference: Reference) => number): Node {
  switch (node.kind) {
    case 'array':
      return { kind: 'array', element: link(node.element) }
    case 'tuple':
      return { kind: 'tuple', elements: node.elements.map((element) => ({ ...element, type: link(element.type) })) }
    case 'object': {
      const properties = node.properties.map(({ name, type, optional, compatibility: policy }) => {
        const compatibility = policy && {
          ...policy,
          attributionKinds: [...new Set(policy.attributionKinds)].toSorted(),
        }
        return { name, type: link(type), optional, compatibility }
      })
      const indices = node.indices.map(({ key, value }) => ({ key: link(key), value: link(value) }))
      return {
        kind: 'object',
        properties: properties.toSorted((a, b) => (a.name < b.name ? -1 : 1)),
        indices: indices.toSorted((a, b) => a.key - b.key || a.value - b.value),
      }
    }
    case 'union':
      return { kind: 'union', types: [...new Set(node.types.map(link))].toSorted((a, b) => a - b) }
    default:
      return node
  }
}

/** The members of a union, or else the node alone. */
export function alternativesOf(graph: Graph, index: number): number[] {
  const node = graph[index]
  return node?.kind === 'union' ? node.types : [index]
}

export function propertyOf(graph: Graph, index: number, name: string): Property | undefined {
  const node = graph[index]
  return node?.kind === 'object' ? node.properties.find((property) => property.name === name) : undefined
}

/** The value of an object's property, if that is required and a literal. */
export function requiredLiteral(graph: Graph, index: number, name: string): unknown {
  const property = propertyOf(graph, index, name)
  const type = property?.optional === false ? graph[property.type] : undefined
  return type?.kind === 'literal' ? type.value : undefined
}
