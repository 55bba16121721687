// The promise, recorded on a message's `source`, that readers keep kinds of source which they do not know.

import { groupBy } from '../../../base/collections.ts'
import { alternativesOf, type Graph, type Property, requiredLiteral } from './graph.ts'

/** Readers act on these kinds, so none may be passed off as a mere attribution. */
const RESERVED_KINDS = new Set([
  'auto-review',
  'compact-basic',
  'compact-checkpoint',
  'dsh-session-title-llm',
  'model',
  'plugin',
  'ptc-mode',
  'runtime-context',
  'system-prompt',
  'tool',
  'tool-registry',
  'user',
])

/** The alternatives of a source, by their `kind`. Those without a literal one are under the empty string. */
export function sourceGroups(graph: Graph, source: number): Map<string, number[]> {
  return groupBy(alternativesOf(graph, source), (alternative) => {
    const kind = requiredLiteral(graph, alternative, 'kind')
    return typeof kind === 'string' ? kind : ''
  })
}

export function policyFaults(graph: Graph): string[] {
  return graph.flatMap((node, owner) =>
    node.kind === 'object' ? node.properties.flatMap((property) => policyFault(graph, owner, property) ?? []) : [],
  )
}

function policyFault(
  graph: Graph,
  owner: number,
  { name, type, optional, compatibility }: Property,
): string | undefined {
  if (!compatibility) return undefined
  const role = requiredLiteral(graph, owner, 'role')
  if (name !== 'source' || optional || compatibility.binding !== `session.${String(role)}-message.source`) {
    return 'has a source policy that is not on the required source of a message in the role that it names'
  }
  const groups = sourceGroups(graph, type)
  if (groups.has('')) return 'has a source policy on a source with an alternative that lacks a literal kind'
  const wrong = compatibility.attributionKinds.find((kind) => !groups.has(kind) || RESERVED_KINDS.has(kind))
  return (
    wrong &&
    `lists ${wrong} as an attribution kind, which is ${groups.has(wrong) ? 'reserved' : 'not a kind of its source'}`
  )
}
