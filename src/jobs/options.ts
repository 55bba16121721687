// The options that each exported job takes. A member that is added to a job's type does not compile until it is here.

import {
  amount,
  anyObject,
  anything,
  callback,
  either,
  flag,
  group,
  JOB_OPTIONS,
  limits,
  oneOf,
  type OptionRules,
  required,
  text,
  texts,
  targetOption,
} from '../base/options.ts'
import { adapterName, loadedConfig } from '../harness/options.ts'
import type { CatalogOptions } from '../project/catalogs.ts'
import type { EdgeSettings } from '../project/config/edge.ts'
import type { AuditOptions } from './audit/audit.ts'
import type { CheckSessionOptions } from './check-session/check-session.ts'
import type { EdgeOptions } from './edge/prepare.ts'
import type { FixtureJobOptions, GateOptions } from './gate/options.ts'
import type { MigrateOptions } from './migrate/migrate.ts'
import type { RecordOptions } from './record/record.ts'
import type { RefreshOptions } from './record/refresh.ts'
import type { ReleaseOptions } from './release/release.ts'
import type { RepairOptions } from './repair/repair.ts'
import type { VerifyOptions } from './verify/verify.ts'

const CATALOG: OptionRules<CatalogOptions> = {
  cwd: text,
  catalog: either(text, anyObject),
  target: targetOption,
  config: loadedConfig,
}

const FIXTURES: OptionRules<FixtureJobOptions> = {
  ...JOB_OPTIONS,
  ...CATALOG,
  config: loadedConfig,
  limits,
  timeoutMs: amount,
}

export const GATE: OptionRules<GateOptions> = {
  ...FIXTURES,
  paths: texts,
  through: adapterName,
  against: text,
  snapshots: text,
  updateSnapshots: flag,
}

export const RECORD: OptionRules<RecordOptions> = {
  ...FIXTURES,
  session: required(text),
  scenario: required(text),
  root: text,
  force: flag,
  keepText: flag,
}

export const REFRESH: OptionRules<RefreshOptions> = { ...FIXTURES, scenarios: texts, rewrite: flag, against: text }

const edgeSettings = group<Omit<EdgeSettings, 'module'> & { module: string | object }>({
  module: required(either(text, anyObject)),
  except: anyObject,
  losses: anyObject,
  refuses: anyObject,
  eventTypes: texts,
  vocabulary: text,
  sourceEventTypes: texts,
  headerMembers: anyObject,
  factory: text,
  facts: anything,
})

export const EDGE: OptionRules<EdgeOptions> = {
  ...JOB_OPTIONS,
  ...CATALOG,
  edge: required(either(text, edgeSettings)),
  paths: texts,
  save: text,
  timeoutMs: amount,
}

export const RELEASE: OptionRules<ReleaseOptions> = {
  ...JOB_OPTIONS,
  checkout: text,
  sourceRef: text,
  scope: text,
  before: text,
  after: text,
  timeoutMs: amount,
}

const modelAdapter = oneOf('deepseek', 'other')

export const AUDIT: OptionRules<AuditOptions> = {
  ...JOB_OPTIONS,
  ...CATALOG,
  root: text,
  limits,
  timeoutMs: amount,
  modelAdapter,
  platform: oneOf('linux', 'macos', 'windows'),
  titles: flag,
}

export const CHECK_SESSION: OptionRules<CheckSessionOptions> = { target: CATALOG.target, modelAdapter }

export const MIGRATE: OptionRules<MigrateOptions> = {
  ...JOB_OPTIONS,
  root: text,
  limits,
  through: adapterName,
  target: targetOption,
  dryRun: flag,
  timeoutMs: amount,
}

export const REPAIR: OptionRules<RepairOptions> = {
  ...JOB_OPTIONS,
  root: text,
  limits,
  target: targetOption,
  compression: oneOf('zstd', 'none'),
  write: flag,
  undo: flag,
  modelAdapter,
  titles: flag,
}

const { cwd: _cwd, ...WITHOUT_CWD } = JOB_OPTIONS

export const VERIFY: OptionRules<VerifyOptions> = {
  ...WITHOUT_CWD,
  config: required(loadedConfig),
  against: text,
  timeoutMs: amount,
  isExpected: callback,
}
