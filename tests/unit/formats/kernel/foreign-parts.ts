// Parts as someone would write them for DSH's kernel: they throw their own errors and know nothing of our context.

import { createCatalog } from '../../../../src/formats/catalog.ts'

export const unsupported = (message, options?) =>
  Object.assign(new Error(message, options), { name: 'SessionFormatUnsupportedMigrationError' })

export const throwing = (error) => () => {
  throw error
}

export const header = (version, more = {}) => ({
  version,
  id: 's',
  createdAt: 1,
  isSeeded: false,
  delegationDepth: 0,
  ...more,
})
export const row = (seq, type = 'a/b') => ({ type, seq, time: 0, data: {} })

export function codec(version, decoder = {}) {
  return {
    version,
    decodeHeader: (value) => value,
    createDecoder: (value) => ({
      header: value,
      headerInheritedEventCount: 0,
      decodeRow: (each, context) => (each.expand ? context.emitRun(each) : context.emitEvent(each)),
      finish: () => 0,
      ...decoder,
    }),
  }
}

export function edge(fromVersion, stage = {}, more = {}) {
  return {
    name: `edge-${fromVersion}`,
    fromVersion,
    toVersion: fromVersion + 1,
    migrateHeader: (source) => ({ ...source, version: fromVersion + 1 }),
    validateTargetHeader() {},
    createStage: () => ({
      transformEvent: (event, context) => context.emitEvent({ ...event, time: event.time * 10 + fromVersion + 1 }),
      transformRun: (run, context) => context.emitRun(run),
      finish: () => 0,
      ...stage,
    }),
    ...more,
  }
}

export function catalog(parts = {}) {
  return createCatalog({
    currentVersion: 2,
    codecs: [codec(2), codec(0), codec(1)],
    migrations: [edge(1), edge(0)],
    currentEncoder: {
      encodeHeader: (value) => ({ type: 'session', ...value }),
      encodeEvent: (event) => ({ ...event }),
    },
    restoreCurrent: (artifact) => artifact,
    restoreTransformedCurrent: (artifact) => artifact,
    restoreCurrentHeader: (value) => value,
    ...parts,
  })
}
