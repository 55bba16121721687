import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import type { ReleasePolicy } from '../../../../src/jobs/release/schema/changes.ts'
import { classify } from '../../../../src/jobs/release/schema/classify.ts'
import type { SchemaRoot } from '../../../../src/jobs/release/schema/inventory.ts'
import {
  array,
  event,
  header,
  literal,
  message,
  never,
  nothing,
  number,
  object,
  source,
  type StoredRoot,
  string,
  tuple,
  type Type,
  union,
} from '../../../support/schemas.ts'

const asRoot = (root?: StoredRoot) => root && ({ ...root, graph: root.schema.nodes } as SchemaRoot)

/** A breaking change is marked with `!`. */
function changes(before?: StoredRoot, after?: StoredRoot, policy: ReleasePolicy = 'bump') {
  return classify(asRoot(before), asRoot(after), policy).map(
    ({ kind, path, breaking }) => `${breaking ? '!' : ''}${kind} ${path.replace('event:e.', '')}`,
  )
}
const inData = (before: Type, after: Type, policy?: ReleasePolicy) =>
  changes(event('e', before), event('e', after), policy)
const payload = (version: unknown, members = {}) => object({ version: literal(version), ...members })
const [user, note, memo] = [source('user'), source('note'), source('memo')]

test.each([
  ['a new event off the surface', undefined, event('e', string), ['root-added event:e']],
  ['a new surface event', undefined, event('e', string, { surface: true }), ['!root-added event:e']],
  ['a new header', undefined, header(4), ['!root-added SessionHeader']],
  ['a removed root', event('e', string), undefined, ['!root-removed event:e']],
  [
    'an event that joins the surface',
    event('e', string),
    event('e', string, { surface: true }),
    ['!root-classification-changed event:e', '!required-property-added surfaceOp'],
  ],
  ['no change', header(4), header(4), []],
  ['a bare version bump', header(3), header(4), ['!type-changed SessionHeader.version']],
  [
    'an optional header member',
    header(4),
    header(4, { 'owner?': string }),
    ['!optional-property-added SessionHeader.owner'],
  ],
  [
    "a header's data, which is no body",
    header(4, { data: object({}) }),
    header(4, { data: object({ 'a?': string }) }),
    ['!optional-property-added SessionHeader.data.a'],
  ],
  [
    'an optional envelope member',
    event('e', string),
    event('e', string, { envelope: { 'trace?': string } }),
    ['!optional-property-added trace'],
  ],
  [
    'an envelope member made optional',
    event('e', string, { envelope: { a: string } }),
    event('e', string, { envelope: { 'a?': string } }),
    ['!property-made-optional a'],
  ],
  [
    'digests that differ with nothing else',
    header(4),
    { ...header(4), digest: 'other' },
    ['!type-changed SessionHeader'],
  ],
])('roots: %s', (_, before, after, expected) => {
  expect(changes(before, after)).toEqual(expected)
})

test.each([
  ['another primitive', string, number, ['!type-changed data']],
  ['a literal widened', literal('a'), string, ['!type-changed data']],
  ['a type made nullable', string, union(string, nothing), ['!type-changed data']],
  [
    'another opaque reason',
    { kind: 'opaque', reason: 'any' },
    { kind: 'opaque', reason: 'unknown' },
    ['!type-changed data'],
  ],
  [
    'a reserved key given a value',
    object({ 'system?': never }),
    object({ 'system?': string }),
    ['!type-changed data.system'],
  ],
  ['an optional property removed', object({ 'a?': string }), object({}), ['!property-removed data.a']],
  ['a property made optional', object({ a: string }), object({ 'a?': string }), ['property-made-optional data.a']],
  [
    'made optional and retyped',
    object({ a: string }),
    object({ 'a?': number }),
    ['property-made-optional data.a', '!type-changed data.a'],
  ],
  ['a property made required', object({ 'a?': string }), object({ a: string }), ['!property-made-required data.a']],
  [
    'an optional property added',
    object({}),
    object({ 'a?': object({ b: string }) }),
    ['optional-property-added data.a'],
  ],
  ['a required property added', object({}), object({ a: string }), ['!required-property-added data.a']],
  ['an index signature added', object({}), object({}, [string, number]), ['!index-signature-changed data']],
  ['another index key', object({}, [string, string]), object({}, [number, string]), ['!index-signature-changed data']],
  [
    'a change under an index',
    object({}, [string, object({})]),
    object({}, [string, object({ 'a?': string })]),
    ['optional-property-added data[*].a'],
  ],
  ['a change in an array', array(object({})), array(object({ 'a?': string })), ['optional-property-added data[].a']],
  ['a longer tuple', tuple(string), tuple(number, string), ['!tuple-length-changed data']],
  ['a change in a tuple', tuple(string, string), tuple(string, number), ['!type-changed data[1]']],
  [
    'an element made optional',
    tuple(string),
    { kind: 'tuple', elements: [{ type: string, optional: true, rest: false }] },
    ['!tuple-element-cardinality-changed data[0]'],
  ],
  [
    'an element made a rest',
    tuple(string),
    { kind: 'tuple', elements: [{ type: string, optional: false, rest: true }] },
    ['!tuple-element-cardinality-changed data[0]'],
  ],
  [
    'a new enum value',
    union(literal('a'), literal('b')),
    union(literal('a'), literal('b'), literal('c')),
    ['!union-variants-changed data'],
  ],
  [
    'one variant replaced',
    union(string, object({ a: string })),
    union(string, object({ a: number })),
    ['!type-changed data.a'],
  ],
  [
    'two variants replaced',
    union(literal(1), literal(2)),
    union(literal(3), literal(4)),
    ['!union-variants-changed data'],
  ],
  [
    'the same addition to two variants, told once',
    union(user, note),
    union(source('user', { 'a?': string }), source('note', { 'a?': string })),
    ['optional-property-added data.a'],
  ],
])('data: %s', (_, before, after, expected) => {
  expect(inData(before, after)).toEqual(expected)
})

test('variants are paired where taking the first fit would fail', () => {
  // `open` fits both new variants and `narrow` only one, whichever order the names give them.
  for (const [wanted, other] of [
    ['a', 'z'],
    ['z', 'a'],
  ]) {
    const [open, narrow] = [object({}), object({ [`${wanted}?`]: string })]
    const after = union(object({ [`${wanted}?`]: string, 'm?': string }), object({ [`${other}?`]: string }))
    expect(inData(union(open, narrow), after).toSorted()).toEqual(
      [`optional-property-added data.${other}`, 'optional-property-added data.m'].toSorted(),
    )
  }
})

describe('payload versions', () => {
  test.each([
    [
      'a higher one beside the old',
      payload(1),
      union(payload(1), payload(2, { a: string })),
      ['payload-version-added data'],
    ],
    [
      'a third',
      union(payload(0), payload(1)),
      union(payload(0), payload(1), payload(2)),
      ['payload-version-added data'],
    ],
    ['a lower one', payload(2), union(payload(1), payload(2)), ['!type-changed data']],
    ['an equal one', payload(1), union(payload(1), payload(1, { a: string })), ['!type-changed data']],
    ['one in place of the old', payload(1), payload(2), ['!type-changed data.version']],
    ['an old payload with no version', object({}), union(object({}), payload(1)), ['!type-changed data']],
    ['versions that are no counts', payload('1'), union(payload('1'), payload(2)), ['!type-changed data']],
    [
      'one below the top of data',
      object({ a: payload(1) }),
      object({ a: union(payload(1), payload(2)) }),
      ['!type-changed data.a'],
    ],
  ])('%s', (_, before, after, expected) => {
    expect(inData(before, after)).toEqual(expected)
  })

  test('are not open to a surface event', () => {
    const surface = (data: Type) => event('e', data, { surface: true })
    expect(changes(surface(payload(1)), surface(union(payload(1), payload(2))))).toEqual(['!type-changed data'])
  })

  test('let the old payload grow at the same time only under the review policy', () => {
    const after = union(payload(1, { 'a?': string }), payload(2))
    expect(inData(payload(1), after)).toEqual(['!type-changed data'])
    expect(inData(payload(1), after, 'review')).toEqual([
      'payload-version-added data',
      'optional-property-added data.a',
    ])
  })
})

describe('source policies', () => {
  test.each([
    [
      'a new attribution kind',
      message([user], []),
      message([user, note], ['note']),
      ['attribution-kind-added data.source[kind="note"]'],
    ],
    [
      'a new kind that is no attribution',
      message([user], []),
      message([user, note], []),
      ['!union-variants-changed data.source[kind="note"]'],
    ],
    [
      'a lost kind',
      message([user, note], []),
      message([user], []),
      ['!union-variants-changed data.source[kind="note"]'],
    ],
    [
      'a change within a kind',
      message([user, note], []),
      message([user, source('note', { 'a?': string })], []),
      ['optional-property-added data.source[kind="note"].a'],
    ],
    [
      'a further alternative of a kind',
      message([user], []),
      message([user, source('user', { a: string })], []),
      ['!union-variants-changed data.source[kind="user"]'],
    ],
    [
      'an old kind made an attribution',
      message([user, note], []),
      message([user, note], ['note']),
      ['!source-policy-changed data.source'],
    ],
    [
      'a policy added',
      message([user, note]),
      message([user, note, memo], ['memo']),
      ['!source-policy-changed data.source', '!union-variants-changed data.source'],
    ],
    ['a policy removed', message([user], []), message([user]), ['!source-policy-changed data.source']],
    [
      'another binding',
      message([note], []),
      message([note], [], 'developer'),
      ['!type-changed data.role', '!source-policy-changed data.source'],
    ],
  ])('%s', (_, before, after, expected) => {
    expect(inData(before, after)).toEqual(expected)
  })

  test('do not hold outside a body', () => {
    const within = (type: Type) => header(4, { m: type })
    expect(changes(within(message([user, memo], [])), within(message([user, memo, note], ['note'])))).toEqual([
      '!source-policy-changed SessionHeader.m.source',
      '!union-variants-changed SessionHeader.m.source',
    ])
  })
})

describe('cycles and sharing', () => {
  /** Two objects that refer to each other. */
  function ring(members: object) {
    const outer = object({ ...members })
    const inner = object({ back: outer })
    outer.properties.push({ name: 'inner', type: inner, optional: false })
    return { outer, inner }
  }

  test('a change within a cycle is found once', () => {
    expect(inData(ring({}).outer, ring({ 'a?': string }).outer)).toEqual(['optional-property-added data.a'])
  })

  test('what was assumed on one path is not believed on the next', () => {
    const both = ({ outer, inner }: ReturnType<typeof ring>) => object({ first: outer, second: inner })
    expect(inData(both(ring({ z: string })), both(ring({ z: number })))).toEqual([
      '!type-changed data.first.z',
      '!type-changed data.second.back.z',
    ])
  })

  test('a type that is reached in 2^60 ways still gets its verdict', () => {
    const doubled = (leaf: Type) => Array.from({ length: 60 }).reduce((type) => object({ a: type, b: type }), leaf)
    const found = inData(
      object({ wide: doubled(object({})), z: string }),
      object({ wide: doubled(object({ 'x?': string })), z: number }),
    )
    expect(found).toHaveLength(1000)
    expect(found).toContain('!type-changed data.z')
  })

  test('thousands of tagged variants that all change are within the limit of comparisons', () => {
    const variants = (members: object) =>
      union(...Array.from({ length: 3000 }, (_, index) => source(`k${index}`, members)))
    expect(inData(variants({}), variants({ 'a?': string }))).toEqual(['optional-property-added data.a'])
  })
})

test('the verdict on unions is that of trying every pairing', () => {
  const member = fc.constantFrom('absent', 'optional', 'required')
  const variants = fc.uniqueArray(fc.tuple(member, member, member), { minLength: 3, maxLength: 3, selector: String })
  type Variant = string[]
  const grows = (old: Variant, next: Variant) =>
    old.every((was, index) => next[index] === was || next[index] === 'optional')
  const pairs = ([old, ...rest]: Variant[], news: Variant[]): boolean =>
    !old || news.some((next, index) => grows(old, next) && pairs(rest, news.toSpliced(index, 1)))
  const typeOf = (variant: Variant) =>
    object(
      Object.fromEntries(
        variant.flatMap((is, index) =>
          is === 'absent' ? [] : [[`p${index}${is === 'optional' ? '?' : ''}`, literal(1)]],
        ),
      ),
    )
  const seen = new Set<boolean>()
  const property = fc.property(variants, variants, (olds, news) => {
    const isCompatible = !inData(union(...olds.map(typeOf)), union(...news.map(typeOf))).some((each) =>
      each.startsWith('!'),
    )
    seen.add(isCompatible)
    return isCompatible === pairs(olds, news)
  })
  fc.assert(property, { seed: 3, numRuns: 1500 })
  expect(seen.size).toBe(2)
})
