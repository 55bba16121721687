// The list of which check caught which mutant. It only says what to try first: every line is run again, so a line
// that is stale or missing costs time and changes no verdict.

import { readFileSync, writeFileSync } from 'node:fs'
import { packagePath } from '../../../src/base/own-package.ts'
import type { Compression } from '../../../src/contract/adapter.ts'
import type { Pairing } from './catches.ts'
import { pairingKey } from './search.ts'

/** Each line is `<check> <mutant> [<compression>]`. */
const FILE = packagePath('adapters/mutants/runner/known-catches.txt')

export function readKnownCatches(): Pairing[] {
  return [...readFileSync(FILE, 'utf8').matchAll(/^(\S+) (\S+)(?: (\S+))?$/gm)].map(
    ([, checkId, mutant, compression]) => ({
      checkId: checkId!,
      mutant: mutant!,
      compression: compression as Compression,
    }),
  )
}

/** Leaves out a catch whose check and mutant are both in others, the last first. */
export function writeKnownCatches(catches: readonly Pairing[]): void {
  const kept = new Set(catches)
  for (const pairing of catches.toReversed()) {
    kept.delete(pairing)
    const isCovered = (side: 'checkId' | 'mutant'): boolean => [...kept].some((other) => other[side] === pairing[side])
    if (!isCovered('checkId') || !isCovered('mutant')) kept.add(pairing)
  }
  const lines = [...kept].map((pairing) => `${pairingKey(pairing)} ${pairing.compression ?? ''}`.trim())
  writeFileSync(FILE, `${lines.toSorted().join('\n')}\n`)
}
