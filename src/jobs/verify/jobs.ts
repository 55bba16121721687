// The jobs that a config names, each with the prefix that its results have in the report of `verify`.

import { adapterJobs, labelled, type PartJob } from '../../harness/parts.ts'
import type { Config } from '../../project/config/schema.ts'

export function jobsOf(config: Config, against?: string): PartJob[] {
  const adapters = adapterJobs(config.adapters ?? [], async (options) =>
    (await import('../../harness/run.ts')).runSuites(options),
  )
  const gate: PartJob = {
    prefix: 'gate/',
    run: async (options) => (await import('../gate/gate.ts')).gate({ ...options, config, against }),
  }
  const refreshed: PartJob = {
    prefix: 'refreshed/',
    run: async (options) => (await import('../record/refreshed.ts')).checkRefreshed({ ...options, config }),
  }
  const edges = labelled(config.edges ?? [], (edge) => (typeof edge === 'string' ? edge : edge.module)).map(
    ([label, edge]): PartJob => ({
      prefix: `edge/${label}/`,
      run: async (options) => (await import('../edge/check.ts')).checkEdge({ ...options, edge, config }),
    }),
  )
  const release: PartJob = {
    prefix: 'release/',
    run: async (options) => (await import('../release/release.ts')).release({ ...options, ...config.release }),
  }
  return [
    ...adapters,
    ...(config.gate || against !== undefined ? [gate] : []),
    ...(config.gate?.scenarios?.length ? [refreshed] : []),
    ...edges,
    ...(config.release ? [release] : []),
  ]
}
