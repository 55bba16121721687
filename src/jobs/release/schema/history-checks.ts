// Checks that change records acknowledge every schema change, each with the decision that it calls for.

import { groupBy } from '../../../base/collections.ts'
import type { ReleaseDetails } from '../../../report/details/release.ts'
import type { Finding } from '../../../report/model.ts'
import { collectFindings, type ReleaseCheck, Unusable } from '../check.ts'
import type { Checkout } from '../checkout.ts'
import { problem } from '../codes.ts'
import type { SchemaChange } from './changes.ts'
import { changeFindings, classify, decisionDetails } from './classify.ts'
import { HEADER_ROOT, headerVersion, type Inventory, keysOf, type SchemaRoot, versionOf } from './inventory.ts'
import { type ChangeRecord, RECORDS, type RootTransition } from './records.ts'
import { INVENTORY, POLICY_SCRIPT, type Schemas } from './schemas.ts'

export function historyChecks(checkout: Checkout, schemas: Schemas): ReleaseCheck[] {
  const inventory: ReleaseCheck = {
    id: 'schema/inventory',
    title: "the inventory is canonical, has the right digests, and describes the writer's version",
    async run(details) {
      if (!schemas.hasInventory && schemas.records.size === 0) await checkout.lacks(INVENTORY, POLICY_SCRIPT)
      const current = await schemas.current()
      details.digests = Object.fromEntries([...current].map(([key, { digest }]) => [key, digest]))
      const [described, writer] = [headerVersion(current), await checkout.writer()]
      const fault = `${HEADER_ROOT}.version is ${described ?? 'not a literal'}, but the writer is v${writer}`
      return described === writer ? [] : [problem('inventory-stale', fault, INVENTORY)]
    },
  }
  const records = [...schemas.records].map(([id, read]): ReleaseCheck => ({
    id: `schema/records/${id}`,
    title: 'the record matches its snapshot, and its decision fits its changes',
    run: async (details) => recordFaults(await read(), schemas, details),
  }))
  const acknowledged: ReleaseCheck = {
    id: 'schema/acknowledged',
    title: 'the records form one chain for each root, which ends in the current schema',
    async run(details) {
      const orphans = checkout
        .list(RECORDS)
        .filter((name) => name.endsWith('.schema.json') && !schemas.records.has(name.replace(/\.schema\.json$/, '')))
      if (schemas.records.size === 0 && orphans.length === 0) await checkout.lacks(`${RECORDS}/*.md`, POLICY_SCRIPT)
      return collectFindings(
        () => orphans.map((name) => problem('history-broken', 'this snapshot has no record', `${RECORDS}/${name}`)),
        async () => {
          const [latest, current, policy] = [
            latestRoots(await schemas.history()),
            await schemas.current(),
            await schemas.policy(),
          ]
          const changes = keysOf(latest, current).flatMap((key) => classify(latest.get(key), current.get(key), policy))
          Object.assign(details, decisionDetails(changes))
          return changeFindings('unacknowledged-changes', changes, INVENTORY)
        },
      )
    },
  }
  return [inventory, ...records, acknowledged]
}

async function recordFaults(record: ChangeRecord, schemas: Schemas, details: ReleaseDetails): Promise<Finding[]> {
  if (record.baseline) return []
  const { file, line, steps, snapshot } = record
  const policy = await schemas.policy()
  const allChanges: SchemaChange[][] = []

  async function stepFaults(step: RootTransition): Promise<Finding[]> {
    const [before, after] = [await rootBefore(step, record, schemas), snapshot.get(step.root)]
    const changes = classify(before, after, policy)
    allChanges.push(changes)
    if (changes.length === 0)
      return [problem('record-invalid', `${step.root} is listed, but did not change`, file, line)]
    if (step.decision === 'version-bump') return []
    const changesVersion = step.root === HEADER_ROOT && versionOf(before) !== versionOf(after)
    const forbidden = policy === 'bump' || changesVersion ? changes.filter(({ breaking }) => breaking) : []
    return changeFindings('version-bump-required', forbidden, file, line)
  }

  async function transitionFaults(): Promise<Finding[]> {
    if (![...steps.values()].some(({ decision }) => decision === 'version-bump')) return []
    const header = steps.get(HEADER_ROOT)
    const [from, to] = [header && versionOf(await rootBefore(header, record, schemas)), headerVersion(snapshot)]
    if (from !== undefined && to !== undefined && to > from) return []
    return [
      problem(
        'version-transition-required',
        `the record says version-bump, but does not raise ${HEADER_ROOT}.version`,
        file,
        line,
      ),
    ]
  }

  const findings = await collectFindings(...[...steps.values()].map((step) => () => stepFaults(step)), transitionFaults)
  Object.assign(details, decisionDetails(allChanges.flat()))
  return findings
}

async function rootBefore(
  { root, previous }: RootTransition,
  { file, line }: ChangeRecord,
  schemas: Schemas,
): Promise<SchemaRoot | undefined> {
  if (previous === null) return undefined
  const predecessor = await schemas.records.get(previous)?.()
  if (predecessor?.steps.has(root)) return predecessor.snapshot.get(root)
  const why = predecessor ? 'does not list that root' : 'does not exist'
  throw new Unusable(problem('history-broken', `the previous record of ${root}, ${previous}, ${why}`, file, line))
}

/** Each root as the end of its chain has it. A root that was deleted there is left out. */
function latestRoots(history: readonly ChangeRecord[]): Inventory {
  const broken = (message: string, { file, line }: ChangeRecord) => problem('history-broken', message, file, line)
  const faults = history
    .filter(({ baseline }) => baseline)
    .slice(1)
    .map((record) => broken('there is more than one baseline', record))
  const links = history.flatMap((record) => [...record.steps.values()].map((step) => ({ record, ...step })))
  const latest = new Map<string, SchemaRoot>()

  for (const [root, chain] of groupBy(links, (link) => link.root)) {
    const followers = groupBy(chain, ({ previous }) => previous)
    const forks = [...followers.values()].filter((same) => same.length > 1)
    const reached = new Set<ChangeRecord>()
    for (let link = followers.get(null)?.[0]; link; link = followers.get(link.record.id)?.[0]) reached.add(link.record)
    const stray = chain.find(({ record }) => !reached.has(record))

    for (const same of forks)
      faults.push(
        broken(
          `the history of ${root} forks into ${same.map(({ record }) => record.id).join(' and ')}`,
          same[0].record,
        ),
      )
    if (stray && forks.length === 0)
      faults.push(broken(`this change of ${root} does not lead back to the root's first record`, stray.record))
    const schema = [...reached].at(-1)?.snapshot.get(root)
    if (schema) latest.set(root, schema)
  }
  if (faults.length > 0) throw new Unusable(faults)
  return latest
}
