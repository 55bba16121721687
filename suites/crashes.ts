// Every disk that a power cut could leave during each workload, mounted and written to.

import { existsSync, rmSync } from 'node:fs'
import { basename, dirname, relative } from 'node:path'
import { type Check, check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import { type Breach, fail } from '../src/harness/failure.ts'
import { crashStates, type Cuts, type Disk, diskAt } from '../src/harness/faults/crash/states.ts'
import { repeatablePath } from '../src/harness/faults/repeatable.ts'
import { reportedSteps } from '../src/harness/faults/step.ts'
import { tracerTrouble } from '../src/harness/faults/trace/strace.ts'
import { generationsAmong } from '../src/logs/bytes/layout.ts'
import { skip } from '../src/report/skip.ts'
import { failureOf, same } from './support/expect.ts'
import { resumes, successorWhole } from './support/faults/aftermath.ts'
import { rehearsePublication } from './support/faults/explore.ts'
import { type Promising, recordCalls, type Recorded, recordSystemCalls } from './support/faults/power-cuts.ts'
import { claimMsOf, needsTracer, replaceDisk, tracedRoot, translator } from './support/faults/tracing.ts'
import { Trials } from './support/faults/trials.ts'
import {
  acquire,
  commit,
  firstWrite,
  laterAppend,
  publication,
  tailRepair,
  TURN_LENGTH,
} from './support/faults/workloads.ts'
import { ONLY_READ } from './support/hints.ts'
import { bytesAt } from './support/log-files.ts'
import { logPath } from './support/planting.ts'
import { ID } from './support/released-logs.ts'

interface CrashTest<Promised> extends Promising<Promised> {
  /** The claims of the process that crashed may last for `claimMs`. */
  survives(context: CheckContext, promised: Promised, claimMs: number): Promise<void>
}

/** A store of many files that never syncs can leave a great many, of which an even sample is tried. */
const MOST_STATES_OF_OWN_LAYOUT = 400

async function crashDuring<Promised>(context: CheckContext, test: CrashTest<Promised>): Promise<void> {
  const recorded = await ((await needsTracer(context)) ? recordSystemCalls : recordCalls)(context, test)
  const failure = await failureOf(survivesEachState(context, test, recorded))
  if (!failure) return
  if (recorded.traced || tracerTrouble()) return fail(failure)

  // What seems unsynced may have been synced by native code, a worker or another process.
  await context.withFreshStorage(async (fresh) => {
    const traced = await recordSystemCalls(fresh, test).catch(() => undefined)
    return traced && traced.syncs > recorded.syncs ? survivesEachState(fresh, test, traced) : fail(failure)
  })
}

async function survivesEachState<Promised>(
  context: CheckContext,
  test: CrashTest<Promised>,
  { moments, stepsTo, traced }: Recorded<Promised>,
): Promise<void> {
  const claimMs = traced ? claimMsOf(context) : 0
  const survivesOn = ({ tree, contents }: Disk, promised: Promised) =>
    context.withFreshStorage((fresh) => {
      const translate = translator(context, fresh)
      replaceDisk(fresh, { tree: new Map([...tree].map(([path, inode]) => [translate(path), inode])), contents })
      return test.survives(fresh, promised, claimMs)
    })

  if (traced) {
    const [whole, { promised }] = [diskAt(tracedRoot(context)), moments.at(-1)!]
    // A copy that still leads to the original, by a path in one of its files, must not work by that.
    rmSync(tracedRoot(context), { recursive: true })
    if (await failureOf(survivesOn(whole, promised))) {
      replaceDisk(context, whole)
      const worksInPlace = !(await failureOf(test.survives(context, promised, claimMs)))
      if (worksInPlace)
        skip('not-observable', 'A copy of the storage does not work elsewhere, so no crash state can be mounted.')
    }
  }

  let first: Breach | undefined
  const trials = new Trials()
  for (const { disk, moment, losses } of bounded(context, crashStates(moments, cutsFor(context)))) {
    const failure = await trials.failureOf(survivesOn(disk, moment.promised))
    context.tried('crashStates')
    if (!failure || first) continue
    const led = reportedSteps(tracedRoot(context), stepsTo(moment))
    const after = `a power cut that loses ${losses.length > 0 ? `the unsynced ${losses.join(', ')}` : 'nothing'}`
    const hint = context.adapter.files ? failure.hint : hintFor(losses, disk)
    const rule = context.adapter.files ? failure.rule : 'HND-18'
    first = { ...failure, rule, after, hint, steps: [...led, { operation: 'crash', path: '.', fault: 'power cut' }] }
  }
  if (first) fail({ ...first, digest: trials.digest })
}

function cutsFor({ adapter, exhaustive }: CheckContext) {
  return (paths: string[], entriesLost: boolean): Cuts => {
    if (!adapter.files) return exhaustive ? 'every-byte' : 'ends-and-middle'
    const isGeneration = generationsAmong(paths.map((path) => basename(path))).length > 0
    return exhaustive || (isGeneration && !entriesLost) ? 'every-byte' : 'middle'
  }
}

function bounded<State>({ adapter, exhaustive }: CheckContext, states: State[]): State[] {
  if (adapter.files || exhaustive) return states
  return states.filter((_, index) => index % Math.ceil(states.length / MOST_STATES_OF_OWN_LAYOUT) === 0)
}

/** Where the layout is the provider's own, what was lost says more than what was observed. */
function hintFor([loss]: readonly string[], { contents }: Disk): string {
  if ([...contents.values()].some((content) => content.toString('latin1', 0, 13) === 'SQLite format')) {
    return 'Use journal_mode = WAL with synchronous = FULL, or a rollback journal with synchronous = EXTRA.'
  }
  if (loss === undefined) return 'Write new data beside the old, and switch to it in one step, such as a rename.'
  return loss.startsWith('data')
    ? 'Sync a file before its data is acknowledged or renamed. Never overwrite acknowledged data, and drop a torn tail.'
    : 'After making, renaming or removing a file or directory, sync the directory that holds it, and then acknowledge.'
}

const writing = check('crashes/flushed-events-survive', {
  title: 'after a power cut at any point, flushed events are there, no partial log shows, and writing goes on',
  rules: ['HND-18', 'WRT-3', 'WRT-2', 'REP-2'],
  needs: ['posix'],
  variants: { 'first-write': firstWrite, append: laterAppend, 'tail-repair': tailRepair },
  moreNeeds: { 'tail-repair': ['files'] },
  async run(context, build) {
    const workload = await build(context)
    const { script, written } = workload
    await crashDuring<number | undefined>(context, {
      workload,
      promised: workload.stored,
      async act(provider, promise) {
        const { handle, held } = await acquire(provider, workload)
        await commit(handle, script.slice(held, written))
        promise(written)
        if (build === tailRepair && !context.exhaustive) return
        await commit(handle, script.slice(written, written + TURN_LENGTH))
        promise(written + TURN_LENGTH)
      },
      survives: (fresh, promised, claimMs) => resumes(fresh, workload, promised, claimMs),
    })
  },
})

const flushingEmpty = check('crashes/flushed-empty-session-survives', {
  title: 'a session that was flushed without events is there after a power cut',
  rules: ['HND-18', 'WRT-3', 'API-5'],
  needs: ['posix'],
  async run(context) {
    const workload = await firstWrite(context)
    await crashDuring<number | undefined>(context, {
      workload,
      promised: undefined,
      async act(provider, promise) {
        await (await provider.create(workload.header)).flush()
        promise(0)
      },
      survives: (fresh, promised, claimMs) => resumes(fresh, workload, promised, claimMs),
    })
  },
})

const publishing = check('crashes/publication-is-atomic', {
  title: 'after a power cut at any point of a publication the successor is absent or whole, and there once opened',
  rules: ['PUB-6', 'PUB-3', 'HND-18'],
  needs: ['plant', 'history', 'posix'],
  async run(context) {
    const workload = await publication(context)
    const { script, stored, planted } = workload
    await crashDuring(context, {
      workload,
      promised: { opened: false, events: stored },
      async act(provider, promise) {
        const handle = await provider.open(ID, 'write')
        promise({ opened: true, events: stored })
        await commit(handle, script.slice(stored, stored + TURN_LENGTH))
        promise({ opened: true, events: stored + TURN_LENGTH })
      },
      async survives(fresh, { opened, events }, claimMs) {
        if (!fresh.adapter.files) return resumes(fresh, workload, events, claimMs)
        const source = logPath(fresh, { version: planted.version })
        const intact = existsSync(source) && bytesAt(source).equals(planted.bytes)
        same('source is intact', intact, true, ONLY_READ)
        // Once appends have begun, a torn tail is no sign of a partial publication.
        if (!opened || !existsSync(logPath(fresh))) await successorWhole(fresh, workload, opened)
        await resumes(fresh, workload, events, claimMs)
      },
    })
  },
})

const staging = check('crashes/stage-lies-beside-the-target', {
  title: "a successor is staged in the session's own directory, under a name that is no generation",
  rules: ['PUB-6'],
  needs: ['files', 'history'],
  async run(context) {
    const steps = await rehearsePublication(context, await publication(context))

    const { path, from = path } = steps.find(({ phase }) => phase === 'naming')!
    if (dirname(from) === dirname(path) && generationsAmong([basename(from)]).length === 0) return
    fail({
      code: 'wrongly-staged',
      expected: 'a stage such as session.migration.<random>.tmp beside the successor',
      observed: `the content was written to ${repeatablePath(relative(dirname(path), from))}`,
      hint: 'A stage elsewhere may be on another volume, and one named as a generation is read before it is complete.',
    })
  },
})

export const crashes: Check[] = [...writing, ...flushingEmpty, ...publishing, ...staging]
