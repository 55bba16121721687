// The canonical form of a type graph, and its digest. Both must equal DSH's, down to the numbering of the nodes.

import { createHash } from 'node:crypto'
import { type Graph, MAX_DEPTH, type Node, referencesOf, relinked, tooDeep } from './graph.ts'

/** What can be reached from `start`, as a graph. Nothing if a reference leads nowhere. */
export function reachable<Reference>(
  start: Reference,
  lookUp: (reference: Reference) => Node<Reference> | undefined,
): Graph | undefined {
  const found = new Map([[start, { position: 0, depth: 0 }]])
  const graph: Node[] = []
  // Iterating over a Map takes in what is added meanwhile, which makes this breadth first.
  for (const [reference, { depth }] of found) {
    const node = lookUp(reference)
    if (!node) return undefined
    if (depth > MAX_DEPTH) throw tooDeep()
    const link = (child: Reference) => {
      const place = found.get(child) ?? { position: found.size, depth: depth + 1 }
      found.set(child, place)
      return place.position
    }
    graph.push(relinked(node, link))
  }
  return graph
}

/** A colour for each node. Two nodes share one exactly when they describe the same type. */
export function colourNodes(graph: Graph): (index: number) => number {
  let colours = graph.map(() => 0)
  const colourOf = (index: number) => colours[index]!
  for (let round = 0, count = 1; round <= MAX_DEPTH + 1; round++) {
    const signatures = graph.map((node, index) => JSON.stringify([colourOf(index), relinked(node, colourOf)]))
    const ranks = new Map([...new Set(signatures)].toSorted().map((signature, rank) => [signature, rank]))
    colours = signatures.map((signature) => ranks.get(signature)!)
    if (ranks.size === count) return colourOf
    count = ranks.size
  }
  throw tooDeep()
}

/** One node for each distinct type, numbered depth first. Unions are left as they are: see `hasTidyUnions`. */
export function canonical(graph: Graph): Graph {
  const colourOf = colourNodes(graph)
  const views = new Map(graph.map((node, index) => [colourOf(index), relinked(node, colourOf)]))
  const numbers = new Map<number, number>()
  const pending = [colourOf(0)]
  for (let colour = pending.pop(); colour !== undefined; colour = pending.pop()) {
    if (numbers.has(colour)) continue
    numbers.set(colour, numbers.size)
    for (const child of referencesOf(views.get(colour)!).toReversed()) pending.push(child)
  }
  return [...numbers.keys()].map((colour) => relinked(views.get(colour)!, (child) => numbers.get(child)!))
}

/** DSH flattens and simplifies unions before it stores a graph, so a stored one has no member to spare. */
export function hasTidyUnions(graph: Graph): boolean {
  return graph.every((node) => {
    if (node.kind !== 'union') return true
    const members = node.types.map((index) => graph[index]!)
    const primitives = new Set(members.flatMap((member) => (member.kind === 'primitive' ? [member.type] : [])))
    const literals = members.flatMap((member) => (member.kind === 'literal' ? [member.value] : []))
    return (
      members.length > 1 &&
      members.every(({ kind }) => kind !== 'union') &&
      !primitives.has('never') &&
      !literals.some((value) => primitives.has(typeof value)) &&
      !(literals.includes(true) && literals.includes(false))
    )
  })
}

export function hasPolicy(graph: Graph): boolean {
  return graph.some((node) => node.kind === 'object' && node.properties.some(({ compatibility }) => compatibility))
}

export function digestOf(nodes: Graph): string {
  const domain = `dsh-persistence-schema-v${hasPolicy(nodes) ? 2 : 1}\n`
  return createHash('sha256')
    .update(domain + JSON.stringify({ root: 0, nodes }))
    .digest('hex')
}
