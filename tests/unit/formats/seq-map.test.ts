import fc from 'fast-check'
import { expect, test } from 'vitest'
import { SeqMap } from '../../../src/formats/seq-map.ts'

test('answers as a Map does, for recent, old, repeated and missing seqs', () => {
  const rounds = fc.array(fc.tuple(fc.array(fc.nat(300), { maxLength: 200, size: 'max' }), fc.array(fc.nat(300))))
  const property = fc.property(rounds, (all) => {
    const [ours, plain] = [new SeqMap<number>(), new Map<unknown, number>()]
    let value = 0
    for (const [written, asked] of all) {
      for (const seq of written) {
        ours.set(seq, ++value)
        plain.set(seq, value)
      }
      for (const seq of [...asked, ...asked.slice(1, 2).map(String)]) expect(ours.get(seq)).toBe(plain.get(seq))
    }
  })
  fc.assert(property, { seed: 1, numRuns: 50 })
})
