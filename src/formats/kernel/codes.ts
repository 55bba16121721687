// How a code is declared, and the kernel's own codes. `src/jobs/codes.ts` lists every table.

import type { Fault, KeyPath } from './refusal.ts'

export type Harm = 'loses-data' | 'risks-data' | 'stops-work' | 'wrong-answer' | 'wrong-error'

export interface CodeFacts extends Pick<Fault, 'intact' | 'unsupported' | 'relational'> {
  /** One line, for the docs. */
  meaning: string
  /** The likely cause and the safe next step. Only `intact` says whether the data is whole. */
  hint?: string
  /** For a fault of a provider or an edge. Reports show the worst first. */
  harm?: Harm
  /** Without one, it is an error. */
  severity?: 'warning' | 'note'
  /** Whether DSH's `list` fails on a header with this fault. It passes over any other. */
  breaksListing?: 'always' | 'before-v4'
  echo?: EchoFacts
}

/** How a code bears on other refusals, when all those of a log are collected. */
export interface EchoFacts {
  /** The fault is of the whole row. A stand-in travels on in place of an `unreadable` one. */
  row?: 'unreadable' | 'misnumbered' | 'unknown'
  /** No other rule can trip over it. */
  isHarmless?: true
  /** It leaves open where the inherited part ends. */
  doubtsCut?: true
  /** Its rule starts afresh with each step. */
  withinStep?: true
  /** Codes that the same cause gives to earlier events of the step. */
  follows?: readonly string[]
}

export type CodeTable = Readonly<Record<string, CodeFacts>>

type FaultFactory<Code> = (code: Code, message: string, keyPath?: KeyPath) => Fault

/** Gives the function with which an area's rules raise the codes of its table, and no others. */
export function faultsOf<Table extends CodeTable>(table: Table): FaultFactory<keyof Table & string> {
  return (code, message, keyPath) => {
    const { meaning: _meaning, echo: _echo, ...entry } = table[code] as CodeFacts
    return { code, message, ...entry, ...(keyPath && { keyPath }) }
  }
}

const CATALOG_FAULT = 'The fault is in the catalog, not in the log.'

export const KERNEL_CODES = {
  'invalid-header': {
    meaning: 'The first line is not a session header of the format that it claims.',
    hint: 'The events were not read. Correct the header in a copy, or restore the file from a backup.',
  },
  'newer-format': {
    meaning: 'The log is in a format newer than the catalog writes.',
    hint: 'Open it with the DSH release that wrote it, or a later one.',
    intact: true,
    unsupported: true,
  },
  'invalid-catalog': {
    meaning: 'The codecs and edges of a catalog do not form one chain of adjacent versions.',
    hint: `${CATALOG_FAULT} Give it one codec for each version from 0, and one edge between each two.`,
  },
  'missing-edge': {
    meaning: 'A catalog has no edge from one of its older versions.',
    hint: `${CATALOG_FAULT} Add the edge: a chain always starts at v0.`,
    unsupported: true,
  },
  'broken-contract': {
    meaning: 'A codec, edge or restorer returned a version, an inherited cut or a result that it must not.',
    hint: `${CATALOG_FAULT} Correct the part that is named.`,
  },
  'foreign-refusal': {
    meaning: 'A codec, edge or restorer from elsewhere threw an error that has no code.',
    hint: 'If the reference catalog reads this format, run gate <file> --catalog reference: it names the rule and the key.',
  },
} as const satisfies CodeTable

export const kernelFault = faultsOf(KERNEL_CODES)
