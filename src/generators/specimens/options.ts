// Each optional member alone, left out alone, and empty. So any two of them meet in all four ways.

import { encodeRows } from '../../formats/encode.ts'
import type { Artifact } from '../../formats/kernel/model.ts'
import type { Talk } from '../talks.ts'
import { type Round, specimenOf, specimenTypes } from './specimens.ts'

const EMPTY: Record<string, unknown> = { number: 0, string: '', boolean: false }

function mixesOf(chosen: string, sample: unknown): Record<string, Round['option']> {
  const holdsChosen = (full: unknown): boolean => JSON.stringify(full).includes(`"${chosen}":`)
  const empty = Array.isArray(sample) ? [] : EMPTY[typeof sample]
  return {
    alone: (key, full) => (key === chosen || holdsChosen(full) ? full : undefined),
    'left out': (key, full) => (key === chosen ? undefined : full),
    ...(empty !== undefined && { empty: (key, full) => (key === chosen ? empty : full) }),
  }
}

function stored(artifact: Artifact, name: string): Talk[] {
  try {
    return [{ ...encodeRows(artifact), name }]
  } catch {
    // The format has no way to write this mix.
    return []
  }
}

/** Some are not valid, since a member may need another or may not be empty. The caller leaves those out. */
export function optionMixes(version: number): Talk[] {
  return specimenTypes(version).flatMap((type) => {
    const written = (option: Round['option']) => specimenOf(type, version, 'specimen', [{ option, text: 'Some text' }])
    const options = new Map<string, unknown>()
    written((key, full) => options.set(key, full).get(key))
    return [...options].flatMap(([key, sample]) =>
      Object.entries(mixesOf(key, sample))
        // With so few options, these are the same as all, none, or another mix.
        .filter(([how]) => how === 'empty' || options.size > (how === 'alone' ? 2 : 1))
        .flatMap(([how, option]) => stored(written(option), `a log of ${type} with ${key.slice(0, -1)} ${how}`)),
    )
  })
}
