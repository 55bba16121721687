// Finds a check for each mutant and a mutant for each check, in as few runs as it can.

import type { Check } from '../../../src/harness/check.ts'
import type { Mutant } from '../mutant.ts'
import type { Catch, Pairing } from './catches.ts'
import type { TryPairing } from './pool.ts'

export interface Candidates {
  checks: readonly Pick<Check, 'id' | 'rules'>[]
  mutants: readonly Pick<Mutant, 'name' | 'rule'>[]
}

export const pairingKey = ({ checkId, mutant }: Pairing): string => `${checkId} ${mutant}`

/** Each mutant with each check that cites its rule. No other pairing proves anything. */
export function pairingsOf({ checks, mutants }: Candidates): Pairing[] {
  return mutants.flatMap(({ name, rule }) =>
    checks.filter(({ rules }) => rules.includes(rule)).map(({ id }) => ({ checkId: id, mutant: name })),
  )
}

/** Those of `known` that are among `pairings`. */
export function among(pairings: readonly Pairing[], known: readonly Pairing[]): Pairing[] {
  const keys = new Set(pairings.map(pairingKey))
  return known.filter((pairing) => keys.has(pairingKey(pairing)))
}

/** The ids of the checks that caught nothing, and the names of the mutants that nothing caught. */
export function gapsIn(
  catches: readonly Pairing[],
  { checks, mutants }: Candidates,
): Record<keyof Candidates, string[]> {
  return {
    checks: checks.map(({ id }) => id).filter((id) => !catches.some(({ checkId }) => checkId === id)),
    mutants: mutants.map(({ name }) => name).filter((name) => !catches.some(({ mutant }) => mutant === name)),
  }
}

export async function firstCatch(pairings: readonly Pairing[], tryPairing: TryPairing): Promise<Catch | undefined> {
  for (const pairing of pairings) {
    const found = await tryPairing(pairing)
    if (found) return found
  }
  return undefined
}

/**
 * Runs the `known` pairings again, and searches only for what they leave open. A check that catches nothing runs to
 * its end in every encoding, so those runs are most of the cost of a search.
 */
export async function searchCatches(
  candidates: Candidates,
  known: readonly Pairing[],
  tryPairing: TryPairing,
): Promise<Catch[]> {
  const pairings = pairingsOf(candidates)
  const catches: Catch[] = []
  const tried = new Set<string>()
  const tryOnce: TryPairing = async (pairing) => {
    if (tried.has(pairingKey(pairing))) return undefined
    tried.add(pairingKey(pairing))
    const found = await tryPairing(pairing)
    if (found) catches.push(found)
    return found
  }

  await Promise.all(among(pairings, known).map(tryOnce))

  // A new check and a new mutant were most likely written for each other.
  const open = gapsIn(catches, candidates)
  const novelty = ({ checkId, mutant }: Pairing): number =>
    Number(open.checks.includes(checkId)) + Number(open.mutants.includes(mutant))
  const ranked = pairings.toSorted((a, b) => novelty(b) - novelty(a))
  const search = (side: 'checkId' | 'mutant', names: string[]): Promise<unknown> =>
    Promise.all(
      names.map((name) =>
        firstCatch(
          ranked.filter((pairing) => pairing[side] === name),
          tryOnce,
        ),
      ),
    )
  await search('checkId', open.checks)
  await search('mutant', gapsIn(catches, candidates).mutants)
  return catches
}
