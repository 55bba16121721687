// What the jobs over fixtures take.

import type { JobOptions } from '../../base/job.ts'
import type { AdapterName } from '../../harness/source.ts'
import type { Limits } from '../../logs/bytes/limits.ts'
import type { CatalogOptions } from '../../project/catalogs.ts'
import type { EdgeConfig } from '../../project/config/edge.ts'
import type { GateConfig } from '../../project/config/gate.ts'
import type { SupervisedOptions } from '../../project/threads/supervised.ts'

export interface FixtureJobOptions extends JobOptions, SupervisedOptions, CatalogOptions {
  /** The project's config. Ids and the config's own paths start from `dir`; without a config, from `cwd`. */
  config?: {
    dir: string
    file?: string
    catalog?: string
    target?: CatalogOptions['target']
    gate?: GateConfig
    edges?: EdgeConfig[]
  }
  limits?: Partial<Limits>
}

export interface GateOptions extends FixtureJobOptions {
  /** Files, folders or globs. Defaults to the config's `gate.paths`, and then to `cwd`. */
  paths?: readonly string[]
  /** Also plants each fixture that restores in this adapter's storage, and opens it there. */
  through?: AdapterName
  /** A git ref. A generation committed there must still exist, and unless it is the current one be unchanged. Without `paths`, defaults to the config's `gate.against`. */
  against?: string
  /** The folder of event snapshots. Defaults to the config's `gate.snapshots`. */
  snapshots?: string
  /** Writes the snapshots instead of comparing with them. */
  updateSnapshots?: boolean
}
