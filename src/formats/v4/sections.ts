// How a system message says which of its blocks belong to which section of the prompt.

import { formatFault } from '../codes.ts'
import { isCount, isObject, itemsOf, membersOf } from '../kernel/json.ts'
import type { Fault, KeyPath } from '../kernel/refusal.ts'

function fault(problem: string, ...keys: KeyPath): Fault {
  const hint =
    'DSH checks the sections from 0.2.3-alpha.1 on. Whatever wrote the message must name each section and block once.'
  return { ...formatFault('invalid-value', problem, ['data', 'message', 'source', ...keys]), hint }
}

export function sectionsFault(message: unknown): Fault | undefined {
  const { source, content } = membersOf(message)
  const { sections, ...markers } = membersOf(source)
  const marker = ['complete', 'reset'].find((key) => markers[key] !== undefined && markers[key] !== true)
  if (marker) return fault(`the source's ${marker} must be true, or left out`, marker)
  if (sections === undefined) return markers.reset ? fault('a source with reset needs sections', 'sections') : undefined
  const blocks = itemsOf(content).map(membersOf)
  if (!Array.isArray(sections) || blocks.some(({ type, text }) => type !== 'text' || typeof text !== 'string')) {
    return fault('sections must be a list, in a message of text blocks only', 'sections')
  }
  const names = new Set<unknown>()
  const taken = new Set<unknown>()
  const take = (index: unknown) => isCount(index) && index < blocks.length && !taken.has(index) && !!taken.add(index)
  for (const [index, section] of sections.entries()) {
    const problem = isObject(section) ? sectionProblem(section, names, take) : 'must be an object'
    if (problem) return fault(`section ${index} ${problem}`, 'sections', index)
  }
  return undefined
}

function sectionProblem(
  { name, state, order, contentIndex, noticeIndex = [] }: Record<string, unknown>,
  names: Set<unknown>,
  take: (index: unknown) => boolean,
): string | undefined {
  if (typeof name !== 'string' || name === '' || names.has(name)) return 'needs a name of its own'
  names.add(name)
  if (state === 'active') {
    if (!Number.isFinite(order)) return 'needs a number as its order'
    if (!take(contentIndex)) return 'needs a contentIndex that names a block of its own'
  } else if (state !== 'retired') return 'must have the state "active" or "retired"'
  else if (contentIndex !== undefined) return 'is retired, and so must have no contentIndex'
  return Array.isArray(noticeIndex) && noticeIndex.every(take)
    ? undefined
    : 'must list blocks of its own in noticeIndex'
}
