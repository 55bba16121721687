// How one root differs between two inventories, and what that means for the format version.

import type { ReleaseDetails } from '../../../report/details/release.ts'
import type { Finding } from '../../../report/model.ts'
import { Unusable } from '../check.ts'
import { problem, type ReleaseCode } from '../codes.ts'
import { below, type SchemaChange, change, describeChange, isBreaking, type ReleasePolicy } from './changes.ts'
import { Comparison } from './comparison.ts'
import { SchemaLimitError } from './graph.ts'
import type { SchemaRoot } from './inventory.ts'

/** Either root may be absent. A pair that is past our limits is `Unusable`. */
export function classify(
  before: SchemaRoot | undefined,
  after: SchemaRoot | undefined,
  policy: ReleasePolicy,
): SchemaChange[] {
  if (!after) return before ? [change('root-removed', before.key)] : []
  if (!before) return [change('root-added', after.key, after.surface !== false)]
  const moved =
    before.kind === after.kind && before.surface === after.surface ? [] : [change('root-classification-changed')]
  const changes = before.digest === after.digest ? moved : [...moved, ...typeChanges(before, after, policy)]
  return below(after.key, changes.length === 0 && before.digest !== after.digest ? [change('type-changed')] : changes)
}

function typeChanges(before: SchemaRoot, after: SchemaRoot, policy: ReleasePolicy): SchemaChange[] {
  try {
    const comparison = new Comparison(before.graph, after.graph, before.surface === false ? policy : undefined)
    return comparison.ofRoots(before.kind === 'event' ? 'event' : 'strict')
  } catch (error) {
    if (!(error instanceof SchemaLimitError)) throw error
    throw new Unusable(problem('schema-limit', `comparing ${after.key} ${error.message}`))
  }
}

export function decisionDetails(changes: readonly SchemaChange[]): ReleaseDetails {
  return changes.length === 0
    ? {}
    : { decision: isBreaking(changes) ? 'version-bump' : 'same-version', schemaChanges: changes }
}

export function changeFindings(
  code: ReleaseCode,
  changes: readonly SchemaChange[],
  file: string,
  line?: number,
): Finding[] {
  return changes.map((each) => problem(code, describeChange(each), file, line))
}
