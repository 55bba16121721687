// The `edge` job: holds one edge to the laws of an edge.

import { supervised } from '../../project/threads/supervised.ts'
import type { EdgeDetails } from '../../report/details/edge.ts'
import { createReport, type Report, type Result } from '../../report/model.ts'
import { skippedResult } from '../../report/results.ts'
import { select } from '../../report/selection.ts'
import { lawsFor } from './laws/index.ts'
import { type EdgeOptions, prepare } from './prepare.ts'
import { failedAsHollow, resultOf, unknownException, withException } from './results.ts'
import { runLaws } from './run-laws.ts'

const NOT_RUN = { id: 'history', title: 'history, conversation and all other laws that are judged by running the edge' }

/** Rejects with `CannotRunError` when there is no edge to judge, or no chain to stack it on. */
export function checkEdge(options: EdgeOptions): Promise<Report<EdgeDetails>> {
  const { edge } = options
  // An edge that is given as an object exists in this thread only.
  const isObject = typeof edge === 'object' && typeof edge.module === 'object'
  return isObject ? checkHere(options) : supervised('src/jobs/edge/edge.entry', checkHere, options)
}

async function checkHere(options: EdgeOptions): Promise<Report<EdgeDetails>> {
  const { reported, settings, staticLaws, runnable } = await prepare(options)
  const except = new Map(Object.entries(settings.except ?? {}))
  const laws = runnable ? await lawsFor(runnable.subject) : []
  const settled = staticLaws.map((law) => resultOf(law, law.violations))
  if (!runnable)
    settled.push(
      skippedResult(
        NOT_RUN,
        'not-observable',
        'None of them was judged: the edge cannot be run until its metadata holds.',
        {},
      ),
    )

  const ids = [...settled, ...laws].map(({ id }) => id)
  const unknownIds = runnable ? [...except.keys()].filter((id) => !ids.includes(id)) : []
  const { selected, selection } = select([...ids, ...unknownIds], (id) => id, options)
  const chosen = laws.filter(({ id }) => selected.includes(id))
  const { results: ran, starved } = runnable ? await runLaws(chosen, runnable, options) : { results: [], starved: [] }
  const excepted = (result: Result<EdgeDetails>): Result<EdgeDetails> => withException(result, except.get(result.id))
  // Beside a failure, which says why, a law that judged nothing is only skipped.
  const wouldPass = [...settled, ...ran].every((result) => excepted(result).status !== 'failed')
  const isHollow = ({ id }: Result<EdgeDetails>): boolean => wouldPass && starved.includes(id)
  const results = [...settled, ...ran.map((result) => (isHollow(result) ? failedAsHollow(result) : result))].map(
    excepted,
  )
  // An edge with untrue metadata fails, whichever of its laws were asked for.
  const isShown = ({ id, status }: Result<EdgeDetails>): boolean =>
    selected.includes(id) || ((!runnable || id === 'metadata') && !options.shard && status === 'failed')
  return createReport('edge', reported, [...results, ...unknownIds.map(unknownException)].filter(isShown), selection)
}
