// How much a failure matters to the owner of the data. Reporters put the worst first.

import type { Finding, Harm } from './model.ts'

/** The worst first. */
export const HARMS: Record<Harm, string> = {
  'loses-data': 'loses or alters data',
  'risks-data': 'puts data at risk',
  'stops-work': 'stops a user from going on',
  'wrong-answer': 'gives a wrong answer',
  'wrong-error': 'refuses rightly, with the wrong error',
}

const RANKS = Object.keys(HARMS)

/** 0 is the worst. A finding that declares no harm goes by whether its data is intact. */
export function harmRank({ harm, intact }: Pick<Finding, 'harm' | 'intact'>): number {
  return RANKS.indexOf(harm ?? (intact === false ? 'risks-data' : 'stops-work'))
}

export function endangersData({ harm }: Finding): boolean {
  return harm === 'loses-data' || harm === 'risks-data'
}
