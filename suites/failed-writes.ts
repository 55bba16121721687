// What a caller is told, and what is left, when the storage refuses a write.

import { check, type Check } from '../src/harness/check.ts'
import { prefixOf, refuses, rejectionOf, same, succeeds } from './support/expect.ts'
import { FLUSH_ALL } from './support/hints.ts'
import { failedWrite } from './support/outage.ts'
import { ID } from './support/released-logs.ts'
import { samplesFor } from './support/samples.ts'
import { loadFresh, store } from './support/sessions.ts'
import { takeOver } from './support/waiting.ts'

export const failedWrites: Check[] = [
  ...check('failed-writes/append-is-not-acknowledged', {
    title: 'events that could not be stored are reported by append or the barrier after it, and the log stays whole',
    rules: ['HND-13'],
    needs: ['failWrites'],
    variants: { flush: 'flush', close: 'close' } as const,
    async run(context, barrier) {
      const { header, turn, turns } = await samplesFor(context)
      const provider = await context.mount()
      await store(provider, header(), turn(1))
      const handle = await provider.open(ID, 'write')

      await failedWrite(context, provider, turns(2), () => handle.append(turn(2)).then(() => handle[barrier]()))
      await provider.retire()

      const hint = 'A failed write may be lost, but it must not harm what was stored before it.'
      const { events } = await succeeds(loadFresh(context, ID), hint)
      prefixOf(events, turns(2), turn(1).length, hint)
      const next = await succeeds(takeOver(context, await context.mount()), hint)
      await succeeds(
        next.append(turns(3).slice(events.length)).then(() => next.close()),
        hint,
      )
      same('events', (await loadFresh(context, ID)).events, turns(3), hint)
    },
  }),

  ...check('failed-writes/retry-leaves-no-gap', {
    title: 'after a failed append, a later batch is never stored behind events that were lost',
    rules: ['HND-5', 'HND-13'],
    needs: ['failWrites'],
    async run(context) {
      const { header, turn, turns } = await samplesFor(context)
      const provider = await context.mount()
      await store(provider, header(), turn(1))
      const handle = await provider.open(ID, 'write')
      await failedWrite(context, provider, turns(2), () => handle.append(turn(2)).then(() => handle.flush()))

      // A provider that kept the failed batch may accept this one; any other must refuse it.
      const refusal = await rejectionOf(handle.append(turn(3)).then(() => handle.flush()))
      await rejectionOf(handle.close())

      const hint = 'Advance the next seq only once a batch is stored, or keep the batch until it is.'
      const { events } = await succeeds(loadFresh(context, ID), hint)
      prefixOf(events, turns(3), turns(refusal ? 1 : 3).length, hint)
    },
  }),

  ...check('failed-writes/service-flush-aggregates', {
    title: 'a service flush that fails for its handles rejects with one AggregateError',
    rules: ['API-16'],
    needs: ['failWrites'],
    async run(context) {
      const { header } = await samplesFor(context)
      const provider = await context.mount()
      await provider.create(header())
      await provider.create(header({ id: 'second' }))

      const rejection = await failedWrite(context, provider, [], () => provider.flush())

      await refuses(Promise.reject(rejection), 'AggregateError', FLUSH_ALL)
    },
  }),
]
