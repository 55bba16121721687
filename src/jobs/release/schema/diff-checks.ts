// Compares two inventories root by root, with or without a checkout around them.

import { readJson } from '../../../report/input.ts'
import { type ReleaseCheck, Unusable } from '../check.ts'
import type { ReleasePolicy } from './changes.ts'
import { changeFindings, classify, decisionDetails } from './classify.ts'
import { headerVersion, type Inventory, keysOf, parseInventory } from './inventory.ts'

/** An inventory file: its path, and its name in findings. */
export interface Side {
  path: string
  name: string
}

export async function diffChecks(before: Side, after: Side, policy: ReleasePolicy): Promise<ReleaseCheck[]> {
  const [old, next] = [await read(before), await read(after)]
  const sound: ReleaseCheck = {
    id: 'diff/inventories',
    title: 'both inventories are canonical and have the right digests',
    run: async () => [old, next].flatMap((side) => (side instanceof Unusable ? side.findings : [])),
  }
  if (old instanceof Unusable || next instanceof Unusable) return [sound]

  const [from, to] = [headerVersion(old), headerVersion(next)]
  const isRaised = from !== undefined && to !== undefined && to > from
  const mayBreak = isRaised || (policy === 'review' && from === to)
  const roots = keysOf(old, next).map((key): ReleaseCheck => ({
    id: `diff/${key}`,
    title: 'the root changes only as far as the format version allows',
    async run(details) {
      const changes = classify(old.get(key), next.get(key), policy)
      Object.assign(
        details,
        { before: old.get(key)?.digest ?? null, after: next.get(key)?.digest ?? null },
        decisionDetails(changes),
      )
      const forbidden = changes.filter(({ breaking }) => breaking && !mayBreak)
      return changeFindings('version-bump-required', forbidden, after.name)
    },
  }))
  return [sound, ...roots]
}

/** A file that is not JSON at all stops the run, since the user named it. */
async function read({ path, name }: Side): Promise<Inventory | Unusable> {
  const value = await readJson(path, 'inventory')
  try {
    return parseInventory(value, name, true)
  } catch (error) {
    if (error instanceof Unusable) return error
    throw error
  }
}
