// The jobs that a config names, each with the prefix that its results have in the report of `verify`.

import { posix } from 'node:path'
import type { JobOptions } from '../../base/job.ts'
import type { Config } from '../../project/config/schema.ts'
import type { Report } from '../../report/model.ts'

export interface ConfiguredJob {
  prefix: string
  run: (options: JobOptions) => Promise<Report>
}

export function jobsOf(config: Config): ConfiguredJob[] {
  const adapters = labelled(config.adapters ?? [], (adapter) => adapter).map(([label, adapter]): ConfiguredJob => ({
    prefix: `run/${label}/`,
    run: async (options) => (await import('../../harness/run.ts')).runSuites({ ...options, adapter }),
  }))
  const gate: ConfiguredJob = {
    prefix: 'gate/',
    run: async (options) => (await import('../gate/gate.ts')).gate({ ...options, config }),
  }
  const edges = labelled(config.edges ?? [], (edge) => (typeof edge === 'string' ? edge : edge.module)).map(
    ([label, edge]): ConfiguredJob => ({
      prefix: `edge/${label}/`,
      run: async (options) => (await import('../edge/check.ts')).checkEdge({ ...options, edge, config }),
    }),
  )
  const release: ConfiguredJob = {
    prefix: 'release/',
    run: async (options) => (await import('../release/release.ts')).release({ ...options, ...config.release }),
  }
  return [...adapters, ...(config.gate ? [gate] : []), ...edges, ...(config.release ? [release] : [])]
}

/** A label is one segment of an id: the module's name, numbered when another module has it too. */
function labelled<Item>(items: readonly Item[], moduleOf: (item: Item) => string): [string, Item][] {
  const taken = new Set<string>()
  return items.map((item) => {
    const path = moduleOf(item)
      .replaceAll('\\', '/')
      .replace(/\.[cm]?[jt]s$/, '')
    const name = posix.basename(path.replace(/(\/(src|lib|dist))?\/index$/, ''))
    let label = name
    for (let number = 2; taken.has(label); number++) label = `${name}-${number}`
    taken.add(label)
    return [label, item]
  })
}
