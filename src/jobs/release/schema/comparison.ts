// Walks two type graphs side by side and says how they differ. Paths are relative to the pair of nodes in hand.

import { groupBy } from '../../../base/collections.ts'
import { isCount } from '../../../formats/kernel/json.ts'
import { colourNodes } from './canonical.ts'
import { below, type SchemaChange, change, isBreaking, type ReleasePolicy } from './changes.ts'
import {
  alternativesOf,
  type Graph,
  MAX_DEPTH,
  type NodeOf,
  type Property,
  relinked,
  requiredLiteral,
  SchemaLimitError,
  tooDeep,
} from './graph.ts'
import { pairUp } from './matching.ts'
import { sourceGroups } from './source-policy.ts'

/** `event` is the top of an event, `body` is within its `data`, where readers let more pass, and `strict` is the rest. */
type Scope = 'event' | 'body' | 'strict'

const MAX_COMPARISONS = 1_000_000
/** A type that is shared has a path for each way to reach it, which can be exponentially many. */
const MAX_CHANGES = 1000

export class Comparison {
  /** The old graph and then the new one, so that one colouring tells which of their nodes are equal. */
  private readonly graph: Graph
  private readonly newRoot: number
  private readonly colourOf: (index: number) => number
  private readonly payloadVersions: ReleasePolicy | undefined
  private readonly settled = new Map<string, SchemaChange[]>()
  /** The pairs on the current path, with their depths. One that is met again is assumed to be equal. */
  private readonly open = new Map<string, number>()
  private shallowestAssumption = Infinity
  private comparisons = 0

  /** `payloadVersions` is the policy under which the event's `data` may gain a version, if it may. */
  constructor(before: Graph, after: Graph, payloadVersions: ReleasePolicy | undefined) {
    this.newRoot = before.length
    this.graph = [...before, ...after.map((node) => relinked(node, (index) => before.length + index))]
    this.colourOf = colourNodes(this.graph)
    this.payloadVersions = payloadVersions
  }

  ofRoots(scope: Scope): SchemaChange[] {
    return this.compare(0, this.newRoot, scope)
  }

  private compare(before: number, after: number, scope: Scope): SchemaChange[] {
    if (this.colourOf(before) === this.colourOf(after)) return []
    if (++this.comparisons > MAX_COMPARISONS)
      throw new SchemaLimitError(`is past the limit of ${MAX_COMPARISONS} comparisons`)
    const pair = `${before} ${after} ${scope}`
    const assumedAt = this.open.get(pair)
    if (assumedAt === undefined)
      return this.settled.get(pair) ?? this.enter(pair, () => this.differences(before, after, scope))
    this.shallowestAssumption = Math.min(this.shallowestAssumption, assumedAt)
    return []
  }

  /** A result that rests on an assumption about an enclosing pair holds for this path alone, and is not kept. */
  private enter(pair: string, walk: () => SchemaChange[]): SchemaChange[] {
    const [depth, outer] = [this.open.size, this.shallowestAssumption]
    if (depth > MAX_DEPTH) throw tooDeep()
    this.open.set(pair, depth)
    this.shallowestAssumption = Infinity
    const changes = distinct(walk())
    this.open.delete(pair)
    if (this.shallowestAssumption >= depth) this.settled.set(pair, changes)
    this.shallowestAssumption = Math.min(outer, this.shallowestAssumption)
    return changes
  }

  private differences(before: number, after: number, scope: Scope): SchemaChange[] {
    const [old, next] = [this.graph[before]!, this.graph[after]!]
    if (old.kind === 'union' && next.kind === 'union') return this.variants(old.types, next.types, scope)
    if (old.kind === 'object' && next.kind === 'object')
      return [...this.properties(old, next, scope), ...this.indices(old, next, inner(scope))]
    if (old.kind === 'array' && next.kind === 'array')
      return below('[]', this.compare(old.element, next.element, inner(scope)))
    if (old.kind === 'tuple' && next.kind === 'tuple') return this.elements(old, next, inner(scope))
    return [change('type-changed')]
  }

  private properties(old: NodeOf<'object'>, next: NodeOf<'object'>, scope: Scope): SchemaChange[] {
    const added = new Map(next.properties.map((property) => [property.name, property]))
    const kept = old.properties.flatMap((property) => {
      const successor = added.get(property.name)
      added.delete(property.name)
      if (!successor) return [change('property-removed', `.${property.name}`)]
      const { optional } = successor
      const presence = change(
        optional ? 'property-made-optional' : 'property-made-required',
        '',
        !optional || scope !== 'body',
      )
      return below(`.${property.name}`, [
        ...(optional === property.optional ? [] : [presence]),
        ...this.value(property, successor, scope),
      ])
    })
    const additions = [...added.values()].map(({ name, optional }) =>
      change(
        optional ? 'optional-property-added' : 'required-property-added',
        `.${name}`,
        !optional || scope !== 'body',
      ),
    )
    return [...kept, ...additions]
  }

  private value(old: Property, next: Property, scope: Scope): SchemaChange[] {
    if (scope === 'event' && old.name === 'data')
      return this.newPayloadVersion(old.type, next.type) ?? this.compare(old.type, next.type, 'body')
    const bySourceKind = scope === 'body' ? this.sourceKinds(old, next) : undefined
    if (bySourceKind) return bySourceKind
    const isSamePolicy = JSON.stringify(old.compatibility) === JSON.stringify(next.compatibility)
    return [
      ...(isSamePolicy ? [] : [change('source-policy-changed')]),
      ...this.compare(old.type, next.type, inner(scope)),
    ]
  }

  /** Nothing unless every old payload lives on beside at least one of a higher version. */
  private newPayloadVersion(before: number, after: number): SchemaChange[] | undefined {
    const versionOf = (index: number) => requiredLiteral(this.graph, index, 'version')
    const olds = alternativesOf(this.graph, before)
    const versions = olds.map(versionOf)
    if (!this.payloadVersions || !versions.every(isCount)) return undefined
    const highest = versions.reduce((a, b) => Math.max(a, b))
    const all = alternativesOf(this.graph, after)
    const survivors = all.filter((index) => !(isCount(versionOf(index)) && Number(versionOf(index)) > highest))
    if (survivors.length === all.length) return undefined
    const changes = this.variants(olds, survivors, 'body')
    const liveOn = this.payloadVersions === 'review' ? !isBreaking(changes) : changes.length === 0
    return liveOn ? [change('payload-version-added', '', false), ...changes] : undefined
  }

  /** Nothing unless both sides make the same promise about every kind of source that there was. */
  private sourceKinds(old: Property, next: Property): SchemaChange[] | undefined {
    if (!old.compatibility || old.compatibility.binding !== next.compatibility?.binding) return undefined
    const [wasAttribution, isAttribution] = [
      new Set(old.compatibility.attributionKinds),
      new Set(next.compatibility.attributionKinds),
    ]
    const [olds, news] = [sourceGroups(this.graph, old.type), sourceGroups(this.graph, next.type)]
    if ([...olds.keys()].some((kind) => wasAttribution.has(kind) !== isAttribution.has(kind))) return undefined
    return [...new Set([...olds.keys(), ...news.keys()])].flatMap((kind) => {
      const path = `[kind=${JSON.stringify(kind)}]`
      if (!olds.has(kind) && isAttribution.has(kind)) return [change('attribution-kind-added', path, false)]
      return below(path, this.variants(olds.get(kind) ?? [], news.get(kind) ?? [], 'body'))
    })
  }

  private indices(old: NodeOf<'object'>, next: NodeOf<'object'>, scope: Scope): SchemaChange[] {
    const valuesByKey = ({ indices }: NodeOf<'object'>) =>
      new Map(indices.map(({ key, value }) => [this.colourOf(key), value]))
    const [olds, news] = [valuesByKey(old), valuesByKey(next)]
    const shared = [...olds].filter(([key]) => news.has(key))
    const values = shared.flatMap(([key, value]) => below('[*]', this.compare(value, news.get(key)!, scope)))
    return shared.length === Math.max(olds.size, news.size) ? values : [change('index-signature-changed'), ...values]
  }

  private elements(old: NodeOf<'tuple'>, next: NodeOf<'tuple'>, scope: Scope): SchemaChange[] {
    if (old.elements.length !== next.elements.length) return [change('tuple-length-changed')]
    return old.elements.flatMap((element, position) => {
      const { type, optional, rest } = next.elements[position]!
      const cardinality =
        optional === element.optional && rest === element.rest ? [] : [change('tuple-element-cardinality-changed')]
      return below(`[${position}]`, [...cardinality, ...this.compare(element.type, type, scope)])
    })
  }

  private variants(olds: readonly number[], news: readonly number[], scope: Scope): SchemaChange[] {
    if (olds.length !== news.length) return [change('union-variants-changed')]
    // Compatible changes compose, so pairing the unchanged variants with themselves never spoils a pairing of the rest.
    const [left, arrived] = [this.without(olds, news), this.without(news, olds)]
    if (left.length === 1) return this.compare(left[0]!, arrived[0]!, scope)

    const tagOf = this.tagger([...left, ...arrived])
    const byTag = groupBy(arrived, tagOf)
    const compatible = new Map<number, Map<number, SchemaChange[]>>()
    for (const old of left) {
      const tried = (byTag.get(tagOf(old)) ?? []).map((next) => [next, this.compare(old, next, scope)] as const)
      compatible.set(old, new Map(tried.filter(([, changes]) => !isBreaking(changes))))
      if (compatible.get(old)!.size === 0) return [change('union-variants-changed')]
    }
    const pairs = pairUp(left, (old) => [...compatible.get(old)!.keys()])
    return pairs?.flatMap(([old, next]) => compatible.get(old)!.get(next)!) ?? [change('union-variants-changed')]
  }

  private without(nodes: readonly number[], others: readonly number[]): number[] {
    const colours = new Set(others.map(this.colourOf))
    return nodes.filter((node) => !colours.has(this.colourOf(node)))
  }

  /** Variants that differ in a literal which all of them require cannot be compatible, and need no comparing. */
  private tagger(variants: readonly number[]): (variant: number) => string {
    const graph = this.graph
    const first = graph[variants[0] ?? -1]
    const names =
      first?.kind === 'object'
        ? first.properties.filter(({ type }) => graph[type]?.kind === 'literal').map(({ name }) => name)
        : []
    const tags = names.filter((name) =>
      variants.every((variant) => requiredLiteral(graph, variant, name) !== undefined),
    )
    return (variant) => JSON.stringify(tags.map((name) => requiredLiteral(graph, variant, name)))
  }
}

function inner(scope: Scope): Scope {
  return scope === 'body' ? 'body' : 'strict'
}

/** If there are too many, the breaking ones are kept. */
function distinct(changes: SchemaChange[]): SchemaChange[] {
  if (changes.length < 2) return changes
  const unique = [...new Map(changes.map((each) => [`${each.kind} ${each.breaking} ${each.path}`, each])).values()]
  return unique.length > MAX_CHANGES
    ? unique.toSorted((a, b) => Number(b.breaking) - Number(a.breaking)).slice(0, MAX_CHANGES)
    : unique
}
