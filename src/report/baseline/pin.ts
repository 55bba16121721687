// What a baseline remembers of a failure, so that another loss under the same id and code does not pass for it. A pin
// is a digest: it holds none of the text, and leaves out all that differs between runs and machines.

import { digestOf } from '../../base/digest.ts'
import type { Finding, Part, Result } from '../model.ts'

const STACK_LINE = /\n\s*at .*/g
const ABSOLUTE_PATH = /(?<![^\s'"(=])(?:file:\/\/|[a-z]:)?[/\\](?:[^\s'"/\\]+[/\\]+)+/gi
/** In what a provider says or stores: ids, times, ports and process ids. Small counts stay. */
const DRAWN = /\binode \d+|\b[\d.]+ ?ms\b|[\w.:-]+/g
const LOOKS_DRAWN = /^inode |\d ?ms$|\d{4}|[\da-f]{8}/i

/** `errors` are those of the result that one entry speaks of. */
export function pinOf(errors: readonly Finding[], result: Result, { command }: Part): string {
  // A gap is the same gap, whatever reason this machine gives for it.
  if (result.details.why) return digestOf(result.details.why)
  const observations = errors.map((error) => digestOf(observation(error, result, command)))
  return digestOf([[...new Set(observations)].toSorted(), extent(result)])
}

/** Not the hint, the steps or the call before it: those tell how it came about, and may differ with a race. */
function observation(error: Finding, { title }: Result, command: string): unknown {
  const { digest, message, expected, observed, seq, eventType, keyPath, intact } = error
  // The words tell of the smallest case that this seed found.
  if (command === 'edge' && digest !== undefined) return digest
  const words = [message === title ? '' : message, expected, observed].map(command === 'run' ? undrawn : placeless)
  return { digest, words, seq, eventType, keyPath, intact }
}

function placeless(text = ''): string {
  return text.replace(STACK_LINE, '').replace(ABSOLUTE_PATH, '').replaceAll('\\', '/')
}

/** A check's words, without what differs from run to run. */
export function undrawn(text?: string): string {
  return placeless(text).replace(DRAWN, (word) => (LOOKS_DRAWN.test(word) ? '*' : word))
}

/** How far the harm goes, where only the details tell. */
function extent({ details }: Result): unknown {
  const { cuts, state, opens, resumes, listed, breaksListing, before, after, schemaChanges } = details
  const failedCuts = cuts?.filter(({ failed }) => failed).length
  return { failedCuts, state, opens, resumes, listed, breaksListing, before, after, schemaChanges }
}
