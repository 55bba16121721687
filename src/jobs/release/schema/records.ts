// Reads one change record with its snapshot, and checks that the two agree.

import { z } from 'zod'
import { tally } from '../../../base/collections.ts'
import { Unusable } from '../check.ts'
import type { Checkout } from '../checkout.ts'
import { problem } from '../codes.ts'
import { readFence } from '../fenced-record.ts'
import { digestSchema, type Inventory, parseInventory } from './inventory.ts'

export const RECORDS = 'docs/persistence-changes'

const recordId = z.string().regex(/^\d{4}-\d\d-\d\d(?:-[a-z\d]+)+$/, 'expected an id such as 2026-01-31-some-words')
const stepSchema = z.strictObject({
  root: z.string().min(1),
  /** The record that last changed this root. */
  previous: recordId.nullable(),
  /** Null for a deletion. */
  after: digestSchema.nullable(),
  decision: z.enum(['same-version', 'version-bump']),
})
const recordSchema = z.strictObject({
  schemaVersion: z.literal(1),
  id: recordId,
  baseline: z.boolean(),
  changes: z.array(stepSchema).min(1),
})

export type RootTransition = z.infer<typeof stepSchema>

export interface ChangeRecord {
  id: string
  file: string
  line: number
  baseline: boolean
  /** By root. */
  steps: ReadonlyMap<string, RootTransition>
  snapshot: Inventory
}

export function recordIds(checkout: Checkout): string[] {
  return checkout
    .list(RECORDS)
    .filter((name) => /(?<!^README|^AGENTS|\.zh)\.md$/.test(name))
    .map((name) => name.slice(0, -'.md'.length))
}

export async function readRecord(checkout: Checkout, id: string): Promise<ChangeRecord> {
  const file = `${RECORDS}/${id}.md`
  const fence = readFence(
    { name: 'persistence-change', schema: recordSchema, code: 'record-invalid' },
    await checkout.text(file),
    file,
  )
  if (!fence) throw new Unusable(problem('record-invalid', 'there must be exactly one persistence-change record', file))
  const {
    value: { id: ownId, baseline, changes },
    line,
  } = fence
  const snapshotFile = `${RECORDS}/${id}.schema.json`
  const snapshot = parseInventory(await checkout.json(snapshotFile), snapshotFile)
  const steps = new Map(changes.map((step) => [step.root, step]))

  const isFirstStep = ({ previous, after, decision }: RootTransition) =>
    previous === null && after !== null && decision === 'same-version'
  const faults = [
    ...(ownId === id ? [] : [`the id ${ownId} is not the file's name`]),
    ...tally(changes.map(({ root }) => root))
      .filter(([, count]) => count > 1)
      .map(([root]) => `${root} is listed more than once`),
    ...changes
      .filter(({ root, after }) => after !== (snapshot.get(root)?.digest ?? null))
      .map(({ root }) => `the snapshot does not have ${root} with the digest given as after`),
    ...[...snapshot.keys()]
      .filter((root) => !steps.has(root))
      .map((root) => `the snapshot has ${root}, which the record does not list`),
    ...changes
      .filter((step) => baseline && !isFirstStep(step))
      .map(({ root }) => `the baseline must add ${root} as same-version, with no previous record`),
  ]
  if (faults.length > 0) throw new Unusable(faults.map((fault) => problem('record-invalid', fault, file, line)))
  return { id, file, line, baseline, steps, snapshot }
}
