// Abort signals: before a call, after it, and at chosen steps of a migration.

import { dirname } from 'node:path'
import type { CallOptions, SessionPersistence } from '../src/contract/api.ts'
import { type Check, check } from '../src/harness/check.ts'
import { creating, type StepPattern } from '../src/harness/faults/step.ts'
import { after, before } from '../src/harness/faults/traps.ts'
import { rejectionOf, rejects, reportsAbort, same, sameLog, succeeds } from './support/expect.ts'
import { plantHistorical, staging } from './support/history.ts'
import { ID } from './support/released-logs.ts'
import { samplesFor } from './support/samples.ts'
import { ACCESSES, extend, isStored, load, loadFresh, mountStored, readAll } from './support/sessions.ts'
import { isPresent, snapshot, unchanged } from './support/snapshot.ts'

const ABORTED_HINT = 'Call options?.signal?.throwIfAborted() before claiming, storing or returning anything.'

const LOOKUPS: Record<string, (provider: SessionPersistence, options: CallOptions) => Promise<unknown>> = {
  stat: (provider, options) => provider.stat(ID, options),
  list: (provider, options) => provider.list(options),
  'open-read': (provider, options) => provider.open(ID, 'read', options),
  'open-write': (provider, options) => provider.open(ID, 'write', options),
  read: async (provider, options) => (await provider.open(ID, 'read')).read(0, undefined, options),
}

const BEFORE_STAGING: Record<string, (source: string) => StepPattern> = {
  lookup: () => () => true,
  'source-read': (source) => ({ operation: 'read', path: source }),
}

function aborted(): CallOptions {
  return { signal: AbortSignal.abort(new Error('aborted by the check')) }
}

export const cancellation: Check[] = [
  ...check('cancellation/aborted-lookup-rejects', {
    title: 'a call with an aborted signal rejects and leaves no claim',
    rules: ['CAN-1'],
    variants: LOOKUPS,
    async run(context, call) {
      const { turn } = await samplesFor(context)
      const provider = await mountStored(context)

      await rejects(call(provider, aborted()), ABORTED_HINT)

      await succeeds(extend(provider, ID, turn(2)), ABORTED_HINT)
    },
  }),

  ...check('cancellation/aborted-create-reserves-nothing', {
    title: 'a create with an aborted signal rejects and leaves the id free',
    rules: ['CAN-1'],
    async run(context) {
      const { header } = await samplesFor(context)
      const provider = await context.mount()

      await rejects(provider.create(header(), aborted()), ABORTED_HINT)

      same('snapshot', await provider.stat(ID), undefined, ABORTED_HINT)
      await succeeds(provider.create(header()), ABORTED_HINT)
    },
  }),

  ...check('cancellation/aborted-append-stores-nothing', {
    title: 'an append with an aborted signal rejects and stores nothing',
    rules: ['CAN-1'],
    async run(context) {
      const { turn, turns } = await samplesFor(context)
      const writer = await (await mountStored(context)).open(ID, 'write')

      await rejects(writer.append(turn(2), aborted()), ABORTED_HINT)

      same('events', await readAll(writer), turn(1), ABORTED_HINT)
      await succeeds(writer.append(turn(2)), ABORTED_HINT)
      await writer.close()
      same('events', (await loadFresh(context, ID)).events, turns(2), ABORTED_HINT)
    },
  }),

  ...check('cancellation/aborted-flush-stores-nothing', {
    title: 'a flush with an aborted signal rejects and leaves the session pending',
    rules: ['CAN-1'],
    async run(context) {
      const { header } = await samplesFor(context)
      const writer = await (await context.mount()).create(header())
      const wasStored = await isStored(context, ID)

      await rejects(writer.flush(aborted()), ABORTED_HINT)

      same('the session is stored', await isStored(context, ID), wasStored, ABORTED_HINT)
    },
  }),

  ...check('cancellation/late-abort-spares-handle', {
    title: 'aborting a signal after its call has resolved does not affect the handle',
    rules: ['CAN-2'],
    async run(context) {
      const { header, turn, turns } = await samplesFor(context)
      const provider = await context.mount()
      const controller = new AbortController()
      const { signal } = controller
      const writer = await provider.create(header(), { signal })
      await writer.append(turn(1), { signal })
      const reader = await provider.open(ID, 'read', { signal })

      controller.abort()

      const hint = 'Use a signal only during the call that it came with. Do not keep it, or a listener on it.'
      await succeeds(writer.append(turn(2)), hint)
      await succeeds(writer.flush(), hint)
      same('events', await succeeds(readAll(reader), hint), turns(2), hint)
    },
  }),

  ...check('cancellation/abort-spares-other-open', {
    title: "aborting one open does not affect another caller's open of the same session",
    rules: ['CAN-2'],
    async run(context) {
      const { turn } = await samplesFor(context)
      const provider = await mountStored(context)
      const controller = new AbortController()

      const abandoned = rejectionOf(provider.open(ID, 'read', { signal: controller.signal }))
      const wanted = load(provider, ID)
      controller.abort()

      const hint = "Work that several opens share must not run under one caller's signal."
      const [{ events }] = await Promise.all([succeeds(wanted, hint), abandoned])
      same('events', events, turn(1), hint)
    },
  }),

  ...check('cancellation/abort-spares-shared-migration', {
    title: "aborting one open while the source is read does not affect another caller's migration",
    rules: ['CAN-2'],
    needs: ['files', 'history'],
    async run(context) {
      const { log, source } = await plantHistorical(context)
      const provider = await context.mount()
      const controller = new AbortController()
      const abandon = (): Promise<unknown> => rejectionOf(provider.open(ID, 'read', { signal: controller.signal }))

      const { outcome } = await context.watch(
        () => Promise.all([abandon(), load(provider, ID)]),
        before({ operation: 'read', path: source }, 'abort', () => controller.abort()),
      )

      const hint = 'Stop a migration that several opens share only when all of them have aborted.'
      sameLog((await succeeds(outcome, hint))[1], log.restored, hint)
    },
  }),

  ...check('cancellation/aborted-open-migrates-nothing', {
    title: 'an open with an aborted signal does not migrate',
    rules: ['CAN-1'],
    needs: ['files', 'history'],
    async run(context) {
      const { source } = await plantHistorical(context)
      const provider = await context.mount()
      const disk = snapshot(dirname(source))

      for (const access of ACCESSES) await rejects(provider.open(ID, access, aborted()), ABORTED_HINT)

      unchanged(disk, ABORTED_HINT)
    },
  }),

  ...check('cancellation/early-abort-publishes-nothing', {
    title: 'an abort before the stage is begun rejects the open and publishes nothing',
    rules: ['CAN-3'],
    needs: ['files', 'history'],
    variants: BEFORE_STAGING,
    async run(context, stepOf) {
      const { source } = await plantHistorical(context)
      const provider = await context.mount()
      const disk = snapshot(dirname(source))
      const controller = new AbortController()

      const { outcome } = await context.watch(
        () => provider.open(ID, 'write', { signal: controller.signal }),
        before(stepOf(source), 'abort', () => controller.abort(new Error('aborted by the check'))),
      )

      const hint = 'Check the signal again after reading the source and before writing the stage.'
      reportsAbort(await rejects(outcome, hint), controller.signal)
      unchanged(disk, hint)
      await succeeds(provider.open(ID, 'write'), 'Release the claim and the lease when an open is aborted.')
    },
  }),

  ...check('cancellation/abort-while-staging', {
    title: 'an abort while the stage is written leaves a session that opens for writing',
    rules: ['CAN-4'],
    needs: ['files', 'history'],
    async run(context) {
      const { log, source } = await plantHistorical(context)
      const provider = await context.mount()
      const controller = new AbortController()

      await context.watch(
        async () => (await provider.open(ID, 'write', { signal: controller.signal })).close(),
        after(staging(source), 'abort', () => controller.abort()),
      )

      const hint = 'After an abort, either finish publishing or remove the stage, and release the claim and the lease.'
      sameLog(await succeeds(load(provider, ID, 'write'), hint), log.restored, hint)
    },
  }),

  ...check('cancellation/abort-keeps-published-successor', {
    title: 'an abort just after publication leaves the successor in place',
    rules: ['CAN-4'],
    needs: ['files', 'history'],
    async run(context) {
      const { log, target } = await plantHistorical(context)
      const provider = await context.mount()
      const controller = new AbortController()

      await context.watch(
        async () => (await provider.open(ID, 'write', { signal: controller.signal })).close(),
        after(creating(target), 'abort', () => controller.abort()),
      )

      const hint = 'Never roll back a publication: another process may already be using the successor.'
      isPresent(target, hint)
      sameLog(await succeeds(load(provider, ID, 'write'), hint), log.restored, hint)
    },
  }),
]
