// Every mutant, by the part of the contract that it breaks.

import type { Mutant } from './mutant.ts'

export const mutants: Mutant[] = []
