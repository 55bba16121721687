// An edge that is ready to be tried, with all that the laws need to know about it.

import type { Catalog } from '../../../formats/kernel/catalog-api.ts'
import type { Migration } from '../../../formats/kernel/parts.ts'
import type { Package } from '../../../project/packages.ts'
import type { Edge } from '../edge.ts'
import type { Settings } from './load.ts'
import type { Vocabulary } from './vocabulary.ts'

export interface EdgeSubject {
  edge: Edge
  /** The edge's migration, with its facts bound. */
  migration: Migration
  from: number
  to: number
  /** A catalog at the source version. There is none at v0. */
  below: Catalog | undefined
  vocabulary: Vocabulary
  settings: Settings
  workspace: readonly Package[]
}
