// The kinds of starter. `--help` shows this table, so each kind's code loads only when it is chosen.

import type { StarterFactory } from './starter.ts'

const provider =
  (kind: keyof typeof import('./providers.ts').examples): StarterFactory =>
  async ({ dir }) =>
    (await import('./providers.ts')).providerStarter(kind, dir)

export const kinds = {
  checkout: {
    summary: 'the config and CI workflow of a DSH checkout or fork',
    start: async ({ cwd }) => (await import('./checkout.ts')).checkoutStarter(cwd),
  },
  basic: { summary: 'the smallest adapter, for a provider on any storage', start: provider('basic') },
  files: { summary: "an adapter for a provider that keeps DSH's JSONL layout", start: provider('files') },
  cordis: { summary: 'an adapter for a Cordis plugin', start: provider('cordis') },
  sqlite: { summary: 'a whole provider on SQLite, with its adapter', start: provider('sqlite') },
  postgres: { summary: 'a whole provider on PostgreSQL, with its adapter', start: provider('postgres') },
  port: { summary: 'a provider in another language (Python), over standard input and output', start: provider('port') },
  plugin: {
    summary: 'a test that DSH can open, and go on with, what a plugin writes',
    start: async ({ cwd, dir }) => (await import('./plugin.ts')).pluginStarter(cwd, dir),
  },
  edge: {
    summary: 'a migration to the next format version that changes nothing yet, with its tests',
    start: async (place) => (await import('./edge/starter.ts')).edgeStarter(place),
  },
} satisfies Record<string, { summary: string; start: StarterFactory }>

export type StarterKind = keyof typeof kinds
