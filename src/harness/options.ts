// The options that `runSuites` and `listChecks` take.

import {
  amount,
  anyObject,
  anything,
  callback,
  either,
  flag,
  group,
  JOB_OPTIONS,
  oneOf,
  type OptionRule,
  type OptionRules,
  required,
  rule,
  text,
  texts,
  whole,
  targetOption,
} from '../base/options.ts'
import type { Config } from '../project/config/schema.ts'
import type { ListOptions, RunOptions } from './run.ts'
import type { AdapterName, AdapterSource } from './source.ts'

const SOURCES: { [Source in AdapterSource as Source['kind']]: OptionRules<Omit<Source, 'kind'>> } = {
  module: { path: required(text), argument: anything, alias: anyObject },
  reference: { formatVersion: whole(0), publishes: oneOf('on-write-open', 'on-any-open') },
  dsh: {},
  exec: { command: required(text) },
}

/** An adapter given in place of its path passes here, and gets its own advice when it is resolved. */
export const adapterName: OptionRule<AdapterName> = (value, name) => {
  if (typeof value !== 'object' || value === null || value instanceof URL || 'mount' in value) {
    return either(text, anyObject)(value, name)
  }
  const { kind, ...members } = value as AdapterSource
  if (!Object.hasOwn(SOURCES, kind)) return oneOf(...Object.keys(SOURCES))(kind, `${name}.kind`)
  return group<object>(SOURCES[kind])(members, name)
}

export const loadedConfig = group<Config>({
  dir: required(text),
  file: text,
  catalog: text,
  target: targetOption,
  adapters: texts,
  gate: anyObject,
  edges: rule('an array', Array.isArray),
  release: anyObject,
  baseline: text,
})

export const LIST_OPTIONS: OptionRules<ListOptions> = { ...JOB_OPTIONS, adapter: adapterName, config: loadedConfig }

export const RUN_OPTIONS: OptionRules<RunOptions> = {
  ...LIST_OPTIONS,
  exhaustive: flag,
  timeoutMs: amount,
  debug: flag,
  bail: flag,
  isExpected: callback,
}
