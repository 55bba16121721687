import { expect, test } from 'vitest'
import type { Unusable } from '../../../../src/jobs/release/check.ts'
import { digestOf } from '../../../../src/jobs/release/schema/canonical.ts'
import { headerVersion, parseInventory } from '../../../../src/jobs/release/schema/inventory.ts'
import {
  array,
  event,
  header,
  inventory,
  literal,
  message,
  never,
  nodeTable,
  nothing,
  number,
  object,
  source,
  stored,
  string,
  union,
} from '../../../support/schemas.ts'

function faults(value: unknown, archived?: boolean) {
  try {
    parseInventory(JSON.parse(JSON.stringify(value)), 'inventory.json', archived)
    return []
  } catch (error) {
    return (error as Unusable).findings.map(({ code, message }) => `${code}: ${message}`)
  }
}

/** A root with exactly these nodes and their true digest. */
const forged = (nodes: any[]) => ({ ...header(4), digest: digestOf(nodes), schema: { root: 0, nodes } })

test("digests are DSH's", () => {
  expect(stored(number).digest).toMatch(/^0657d3ca5ac4e7bf/)
  expect(header(4).digest).toMatch(/^1a3440e357738270/)
  expect(header(3).digest).toMatch(/^2a8b114637e66faa/)
})

test('a recursive type has one form, however far it is unrolled', () => {
  const json = union(string, nothing)
  json.types.push(array(json))
  expect(stored(union(array(union(nothing, array(json), string)), string, nothing))).toEqual(stored(json))
})

test('both layouts give the same roots', () => {
  const tree = object({ name: string })
  tree.properties.push({ name: 'children', type: array(tree), optional: true })
  const roots = [
    header(4),
    event('a', union(tree, number, literal('x'))),
    event('b', message([source('user'), source('note')], ['note'])),
  ]
  const inline = parseInventory(inventory(...roots), 'a')
  expect(parseInventory(JSON.parse(JSON.stringify(nodeTable(...roots))), 'b')).toEqual(inline)
  expect(headerVersion(inline)).toBe(4)
})

test('every faulty root is reported', () => {
  const wrong = (name: string) => ({ ...event(name, string), digest: '0'.repeat(64) })
  expect(faults(inventory(wrong('a'), header(4), wrong('b')))).toEqual([
    expect.stringMatching(/^schema-digest-mismatch: event:a/),
    expect.stringMatching(/^schema-digest-mismatch: event:b/),
  ])
})

test('a node table whose node was edited has the wrong digest', () => {
  const edited = JSON.parse(JSON.stringify(nodeTable(header(4))).replace('subagent', 'other'))
  expect(faults(edited)).toEqual([expect.stringContaining('schema-digest-mismatch')])
})

const withSurfaceOp = { ...event('a', string, { envelope: { 'surfaceOp?': string } }), surface: true }

test.each([
  ['an extra member', { ...inventory(), extra: 1 }, 'Unrecognized key: "extra"'],
  ['another layout version', { ...inventory(), formatVersion: 3 }, 'formatVersion'],
  ['an unknown kind of node', inventory(forged([{ kind: 'map' }])), 'roots[0].schema.nodes[0].kind'],
  ['a repeated root', inventory(header(4), header(4)), 'more than once'],
  ['an unknown root', inventory({ ...header(4), key: 'Footer' }), 'is not a header root'],
  ['a reference to nothing', inventory(forged([array(1)])), 'not there'],
  ['a root missing from the node table', { ...nodeTable(header(4)), nodes: {} }, 'not there'],
  ['an unreachable node', inventory(forged([string, number])), 'canonical'],
  ['nodes out of order', inventory(forged([object({ a: 2, b: 1 }), string, number])), 'canonical'],
  ['two equal nodes', inventory(forged([object({ a: 1, b: 2 }), string, string])), 'canonical'],
  ['a repeated property', inventory(forged([object({ a: 1, 'a?': 1 }), string])), /repeats a property|canonical/],
  ['a nested union', inventory(event('a', union(string, union(number, nothing)))), 'canonical'],
  ['a union with never', inventory(event('a', union(string, never))), 'canonical'],
  ['a literal beside its primitive', inventory(event('a', union(string, literal('a')))), 'canonical'],
  ['true beside false', inventory(event('a', union(literal(true), literal(false)))), 'canonical'],
  ['a key that is not its event', inventory({ ...event('a', string), key: 'event:b' }), 'the event that its key names'],
  [
    'an event of another type',
    inventory(event('a', string, { envelope: { type: literal('b') } })),
    'its own event type',
  ],
  ['an optional surfaceOp', inventory(withSurfaceOp), 'does not require surfaceOp'],
  ['surfaceOp off the surface', inventory({ ...withSurfaceOp, surface: false } as never), 'is no surface event'],
  [
    'a policy at layout version 1',
    { ...inventory(event('a', message([source('x')], []))), formatVersion: 1 },
    'needs formatVersion 2',
  ],
  ['a reserved attribution kind', inventory(event('a', message([source('tool')], ['tool']))), 'reserved'],
  [
    'an attribution kind with no group',
    inventory(event('a', message([source('x')], ['y']))),
    'not a kind of its source',
  ],
  ['a source without a kind', inventory(event('a', message([source('x'), string], []))), 'lacks a literal kind'],
  [
    'a policy for another role',
    JSON.parse(
      JSON.stringify(
        inventory(
          event('a', { ...message([source('x')], []), properties: message([source('x')], []).properties.slice(0, 1) }),
        ),
      ),
    ),
    'in the role that it names',
  ],
])('refuses %s', (_, value, message) => {
  expect(faults(value)).toEqual([
    expect.stringMatching(typeof message === 'string' ? message.replace(/[[\]]/g, '\\$&') : message),
  ])
})

test('an archive may leave surfaceOp optional', () => {
  expect(faults(inventory(withSurfaceOp), true)).toEqual([])
})

test('a type nested past the limit is not judged, and the finding says so', () => {
  const chain = [...Array.from({ length: 50_000 }, (_, index) => array(index + 1)), string]
  expect(faults(inventory(forged(chain)))).toEqual([
    'schema-limit: SessionHeader is past the limit of 256 levels of nesting',
  ])
})
