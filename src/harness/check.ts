// How a check is declared.

import type { CheckContext } from './context.ts'

/**
 * What a check cannot run without.
 *
 * - `files`: DSH's JSONL layout. `raw` and `zstd`: that layout, and the check runs in that encoding alone.
 * - `plant`, `failWrites`: that hook, or else `files`, with which a check can do the same by itself. The proxy of
 *   `server` stands in for `failWrites` too, but it fails reads as well, which `reads-in-outage` rules out.
 * - `live`, `writers`, `parentSource`: that adapter member. `cross-process`: `writers`, with that exclusion.
 * - `on-write-open`, `on-any-open`: that publication policy.
 * - `history`: a format above v0, so that there is something to migrate.
 * - `one-encoding`: nothing. The encoding plays no part, so the check runs once, in the adapter's first.
 * - `alone`: no other check runs meanwhile, because this one may use up what they share, such as connections.
 * - `own-layout`: no `files`. With them, other checks try the same in more depth.
 * - `server`: that member, or no `files`. The check then finds out whether there could be a server.
 * - `posix`: a host other than Windows.
 * - `projectionCache`: that hook. The cache has no encoding, so the check runs once.
 */
export type Need =
  | 'files'
  | 'raw'
  | 'zstd'
  | 'plant'
  | 'failWrites'
  | 'reads-in-outage'
  | 'live'
  | 'writers'
  | 'parentSource'
  | 'cross-process'
  | 'on-write-open'
  | 'on-any-open'
  | 'history'
  | 'one-encoding'
  | 'alone'
  | 'own-layout'
  | 'server'
  | 'posix'
  | 'projectionCache'

interface CheckInfo {
  /** The promised behaviour, in the present tense. */
  title: string
  /** Ids from docs/contract.md. */
  rules: readonly string[]
  needs?: readonly Need[]
}

interface CheckDefinition<Row> extends CheckInfo {
  /** Named table rows. Each runs alone, with its name as a further segment of the id. */
  variants?: Readonly<Record<string, Row>>
  /** What only some variants need. */
  moreNeeds?: Readonly<Record<string, readonly Need[]>>
  run(context: CheckContext, row: Row): Promise<void>
}

export interface Check extends Required<CheckInfo> {
  /** `<suite>/<check>[/<variant>]`; the runner adds the encoding. */
  id: string
  run(context: CheckContext): Promise<void>
}

/** Declares a check, once per variant. A suite is a list of these. */
export function check<Row = undefined>(id: string, definition: CheckDefinition<Row>): Check[] {
  const { title, rules, needs = [], variants, moreNeeds } = definition
  const rows = variants
    ? Object.entries(variants).map(([name, row]) => [`${id}/${name}`, row, moreNeeds?.[name]] as const)
    : [[id, undefined as Row] as const]
  return rows.map(([id, row, more = []]) => ({
    id,
    title,
    rules,
    needs: [...more, ...needs],
    run: (context) => definition.run(context, row),
  }))
}
