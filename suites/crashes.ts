// Every disk that a power cut could leave during each workload, mounted and written to.

import { existsSync, mkdirSync } from 'node:fs'
import { basename, dirname, relative } from 'node:path'
import type { SessionPersistence } from '../src/contract/api.ts'
import { type Check, check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import { type Breach, fail } from '../src/harness/failure.ts'
import { Journal } from '../src/harness/faults/crash/journal.ts'
import { crashStates, writeToDisk } from '../src/harness/faults/crash/states.ts'
import { repeatablePath } from '../src/harness/faults/repeatable.ts'
import { reportedSteps } from '../src/harness/faults/step.ts'
import { generationsAmong } from '../src/logs/bytes/layout.ts'
import { skip } from '../src/report/skip.ts'
import { same } from './support/expect.ts'
import { resumes, successorWhole } from './support/faults/aftermath.ts'
import { rehearsePublication } from './support/faults/explore.ts'
import { Trials } from './support/faults/trials.ts'
import {
  acquire,
  commit,
  firstWrite,
  laterAppend,
  mountWorkload,
  publication,
  tailRepair,
  TURN_LENGTH,
  type Workload,
} from './support/faults/workloads.ts'
import { ONLY_READ } from './support/hints.ts'
import { bytesAt } from './support/log-files.ts'
import { logPath } from './support/planting.ts'
import { ID } from './support/released-logs.ts'

interface CrashTest<Promised> {
  workload: Workload
  promised: Promised
  act(provider: SessionPersistence, promise: (more: Promised) => void): Promise<void>
  survives(context: CheckContext, promised: Promised): Promise<void>
}

async function crashDuring<Promised>(context: CheckContext, test: CrashTest<Promised>): Promise<void> {
  mkdirSync(context.root, { recursive: true })
  const provider = await mountWorkload(context, test.workload)
  const journal = new Journal(context.root, test.promised)
  const act = () => test.act(provider, (more) => (journal.promised = more))
  const { outcome, steps } = await context.watch(act, ...journal.traps).finally(() => journal.close())
  await outcome
  if (journal.missedWrites) skip('not-observable', 'The provider writes by other means than node:fs.')

  const cutsEveryByte = (path: string, entriesLost: boolean) =>
    context.exhaustive || (!entriesLost && generationsAmong([basename(path)]).length > 0)
  let first: Breach | undefined
  const trials = new Trials()
  for (const { disk, moment, losses } of crashStates(journal.moments, cutsEveryByte)) {
    const attempt = context.withFreshStorage((fresh) => {
      writeToDisk(disk, fresh.root)
      return test.survives(fresh, moment.promised)
    })
    const failure = await trials.failureOf(attempt)
    context.tried('crashStates')
    if (!failure) continue
    const led = reportedSteps(context.root, steps.slice(0, moment.stepCount))
    const after = `a power cut that loses ${losses.length > 0 ? `the unsynced ${losses.join(', ')}` : 'nothing'}`
    first ??= { ...failure, after, steps: [...led, { operation: 'crash', path: '.', fault: 'power cut' }] }
  }
  if (first) fail({ ...first, digest: trials.digest })
}

const writing = check('crashes/flushed-events-survive', {
  title: 'after a power cut at any point, flushed events are there, no partial log shows, and writing goes on',
  rules: ['WRT-3', 'WRT-2', 'REP-2'],
  needs: ['files', 'posix'],
  variants: { 'first-write': firstWrite, append: laterAppend, 'tail-repair': tailRepair },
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
      survives: (fresh, promised) => resumes(fresh, workload, promised),
    })
  },
})

const flushingEmpty = check('crashes/flushed-empty-session-survives', {
  title: 'a session that was flushed without events is there after a power cut',
  rules: ['WRT-3', 'API-5'],
  needs: ['files', 'posix'],
  async run(context) {
    const workload = await firstWrite(context)
    await crashDuring<number | undefined>(context, {
      workload,
      promised: undefined,
      async act(provider, promise) {
        await (await provider.create(workload.header)).flush()
        promise(0)
      },
      survives: (fresh, promised) => resumes(fresh, workload, promised),
    })
  },
})

const publishing = check('crashes/publication-is-atomic', {
  title: 'after a power cut at any point of a publication the successor is absent or whole, and there once opened',
  rules: ['PUB-6', 'PUB-3'],
  needs: ['files', 'history', 'posix'],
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
      async survives(fresh, { opened, events }) {
        const source = logPath(fresh, { version: planted.version })
        const intact = existsSync(source) && bytesAt(source).equals(planted.bytes)
        same('source is intact', intact, true, ONLY_READ)
        // Once appends have begun, a torn tail is no sign of a partial publication.
        if (!opened || !existsSync(logPath(fresh))) await successorWhole(fresh, workload, opened)
        await resumes(fresh, workload, events)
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
