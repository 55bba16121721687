// The path by which nearly all of DSH's events arrive: announced by the session store, and stored a little later.

import { check, type Check } from '../../src/harness/check.ts'
import type { Provider } from '../../src/harness/context.ts'
import { CLOSED, refuses, same, succeeds } from '../support/expect.ts'
import { announce, holds, liveWriter, type LiveWriter, LONGEST_DELAY_MS } from '../support/live-sessions.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { load, store } from '../support/sessions.ts'
import { eventually } from '../support/waiting.ts'

const barriers: Record<string, (writer: LiveWriter, provider: Provider) => Promise<void>> = {
  'session-flush': ({ session }) => session.flush(),
  'service-flush': (_, provider) => provider.flush(),
  close: ({ handle }) => handle.close(),
}

export const liveBatching: Check[] = [
  ...check('live/events-are-stored-unasked', {
    title: 'announced events reach the write handle of their own session, with no flush',
    rules: ['LIV-1'],
    needs: ['live'],
    async run(context) {
      const { turns } = await samplesFor(context)
      const provider = await context.mount()
      const first = await liveWriter(context, provider)
      const second = await liveWriter(context, provider, 'second')

      await announce(first.session, turns(1))
      await announce(second.session, turns(2))

      const hint = "Listen to session/event, buffer by the session's id, and write the buffer after a short delay."
      await eventually(LONGEST_DELAY_MS, () => holds(provider, turns(1), hint))
      await eventually(LONGEST_DELAY_MS, () => holds(provider, turns(2), hint, 'second'))
    },
  }),

  ...check('live/no-writer-stores-nothing', {
    title: 'events of a session that has no write handle are not stored',
    rules: ['LIV-1'],
    needs: ['live'],
    async run(context) {
      const { header, turns } = await samplesFor(context)
      const provider = await context.mount()
      await store(provider, header())
      await provider.open(ID, 'read')

      for (const id of [ID, 'unstored']) {
        const session = await context.adapter.live!(provider.instance, id)
        await announce(session, turns(1))
        await session.flush()
      }
      await provider.dispose()

      const hint = 'Route events to an open write handle only. Whoever opens one decides that a session is kept.'
      const later = await context.mount()
      await holds(later, [], hint)
      same('stat', await later.stat('unstored'), undefined, hint)
    },
  }),

  ...check('live/later-writer-takes-over', {
    title: 'after a write handle closes, events go to the next one',
    rules: ['LIV-1'],
    needs: ['live'],
    async run(context) {
      const { turn, turns } = await samplesFor(context)
      const provider = await context.mount()
      const { session, handle } = await liveWriter(context, provider)
      await announce(session, turn(1))
      await session.flush()
      await handle.close()

      await provider.open(ID, 'write')
      await announce(session, turn(2))

      const hint = 'Look the write handle up for each event; do not bind a session to the first one.'
      await succeeds(session.flush(), hint)
      await holds(provider, turns(2), hint)
    },
  }),

  ...check('live/barrier-stores-the-buffer', {
    title: 'when a flush or close resolves, another instance reads every event announced before it',
    rules: ['LIV-2'],
    needs: ['live'],
    variants: barriers,
    async run(context, barrier) {
      const { turns } = await samplesFor(context)
      const [provider, observer] = [await context.mount(), await context.mount()]
      const writer = await liveWriter(context, provider)
      await announce(writer.session, turns(2))

      await barrier(writer, provider)

      await holds(observer, turns(2), 'Write the buffered events first, and wait for that write.')
    },
  }),

  ...check('live/ended-session-is-stored-and-closed', {
    title: 'when a session ends, its events are stored and its write handle is closed',
    rules: ['LIV-2'],
    needs: ['live'],
    async run(context) {
      const { turns } = await samplesFor(context)
      const provider = await context.mount()
      const { session, handle } = await liveWriter(context, provider)
      await announce(session, turns(1))

      await session.dispose()

      // Nobody waits for the listeners of session/disposed.
      const hint = "On session/disposed, close the session's write handle, which stores its buffer."
      await eventually(LONGEST_DELAY_MS, async () => {
        await refuses(handle.append([]), CLOSED, hint)
        await succeeds(load(provider, ID, 'write'), hint)
      })
      await holds(await context.mount(), turns(1), hint)
    },
  }),

  ...check('live/disposal-stores-the-buffer', {
    title: 'disposing of the provider first stores the events that it has buffered',
    rules: ['MNT-7'],
    needs: ['live'],
    async run(context) {
      const { turns } = await samplesFor(context)
      const [provider, observer] = [await context.mount(), await context.mount()]
      await announce((await liveWriter(context, provider)).session, turns(1))

      await provider.dispose()

      await holds(observer, turns(1), 'Close every handle, and wait for it, before you close the storage.')
    },
  }),
]
