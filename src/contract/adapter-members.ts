// The names that an adapter may use. They are apart from its schema, so that making an adapter loads no library.

import type { Members } from '../base/members.ts'
import type { Adapter, Mounted, OutOfReach } from './adapter.ts'

export const ADAPTER_MEMBERS = {
  name: true,
  description: true,
  formatVersion: true,
  createStorage: true,
  mount: true,
  destroyStorage: true,
  setup: true,
  teardown: true,
  setupTimeoutMs: true,
  files: { root: true, compressions: true } satisfies Members<NonNullable<Adapter['files']>>,
  catalog: true,
  publishes: true,
  migrates: true,
  parentSource: true,
  writers: { exclusion: true, takeoverMs: true } satisfies Members<NonNullable<Adapter['writers']>>,
  server: { address: true, via: true } satisfies Members<NonNullable<Adapter['server']>>,
  plant: true,
  failWrites: true,
  live: true,
  errorClasses: true,
  projectionCache: true,
  outOfReach: { rules: true, checks: true, why: true, reason: true } satisfies Members<OutOfReach>,
} as const satisfies Members<Adapter>

export const MOUNTED_MEMBERS = { persistence: true, dispose: true, context: true } as const satisfies Members<Mounted>
