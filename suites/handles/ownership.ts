// Who may write within one instance, and what closing ends.

import { type Check, check } from '../../src/harness/check.ts'
import { fail } from '../../src/harness/failure.ts'
import {
  ALREADY_OWNED,
  CLOSED,
  NOT_FOUND,
  READ_ONLY,
  refuses,
  rejectionOf,
  same,
  showRejection,
  succeeds,
} from '../support/expect.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { extend, load, loadFresh, mountStored } from '../support/sessions.ts'

export const ownership: Check[] = [
  ...check('handles/one-writer-at-a-time', {
    title: "a write open is refused until the session's writer closes",
    rules: ['API-8'],
    async run(context) {
      const { header, turn } = await samplesFor(context)
      const provider = await context.mount()
      const hint = "Track each instance's write handles by id, from create or open until close."

      const creator = await provider.create(header())
      await refuses(provider.open(ID, 'write'), ALREADY_OWNED, hint)
      await creator.append(turn(1))
      await refuses(provider.open(ID, 'write'), ALREADY_OWNED, hint)
      await creator.close()

      await succeeds(provider.open(ID, 'write'), hint)
      await refuses(provider.open(ID, 'write'), ALREADY_OWNED, hint)
    },
  }),

  ...check('handles/concurrent-write-opens-have-one-winner', {
    title: 'of two concurrent write opens, exactly one succeeds',
    rules: ['API-8'],
    async run(context) {
      const provider = await mountStored(context)

      const refusals = await Promise.all([1, 2].map(() => rejectionOf(provider.open(ID, 'write'))))

      const names = refusals.flatMap((refusal) => (refusal ? [refusal.name] : []))
      const hint =
        names.length === 1
          ? `One open must lose, and it does. Reject it with ${ALREADY_OWNED}.`
          : 'Test and claim the id with no await in between.'
      same('rejections', names, [ALREADY_OWNED], hint)
    },
  }),

  ...check('handles/only-the-writer-releases', {
    title: "closing a reader, or an earlier writer again, does not release the present writer's claim",
    rules: ['API-8'],
    async run(context) {
      const provider = await mountStored(context)
      const earlier = await provider.open(ID, 'write')
      await earlier.close()
      const reader = await provider.open(ID, 'read')
      await provider.open(ID, 'write')

      await reader.close()
      await earlier.close()

      await refuses(provider.open(ID, 'write'), ALREADY_OWNED, 'Release a claim once, from the handle that took it.')
    },
  }),

  ...check('handles/readers-take-no-ownership', {
    title: 'readers and a writer do not exclude each other',
    rules: ['API-9'],
    async run(context) {
      const provider = await mountStored(context)
      const hint = 'Take and test ownership only when access is "write".'

      const reader = await provider.open(ID, 'read')
      await succeeds(provider.open(ID, 'write'), hint)

      await succeeds(load(provider, ID), hint)
      await succeeds(loadFresh(context, ID), hint)
      same('handle.access', reader.access, 'read', 'Set `access` from the argument of open.')
    },
  }),

  ...check('handles/failed-open-keeps-no-claim', {
    title: 'a write open of an absent id leaves the id unclaimed',
    rules: ['API-10'],
    async run(context) {
      const { header } = await samplesFor(context)
      const provider = await context.mount()
      await rejectionOf(provider.open(ID, 'write'))

      const hint = 'Release the claim on every path by which open rejects.'
      await refuses(provider.open(ID, 'write'), NOT_FOUND, hint)
      await succeeds(provider.create(header()), hint)
    },
  }),

  ...check('handles/read-handle-refuses-writes', {
    title: 'a read handle refuses append and flush',
    rules: ['HND-11'],
    async run(context) {
      const { turn } = await samplesFor(context)
      const reader = await (await mountStored(context)).open(ID, 'read')

      const hint = 'In append and flush, reject unless the handle has write access.'
      await refuses(reader.append(turn(2)), READ_ONLY, hint)
      await refuses(reader.flush(), READ_ONLY, hint)

      await reader.close()
      same('events', (await loadFresh(context, ID)).events, turn(1), hint)
    },
  }),

  ...check('handles/closed-handle-refuses', {
    title: 'a closed handle refuses to read, append or flush',
    rules: ['HND-12'],
    async run(context) {
      const { turn } = await samplesFor(context)
      const provider = await mountStored(context)
      const [reader, writer] = [await provider.open(ID, 'read'), await provider.open(ID, 'write')]

      await reader.close()
      await writer.close()

      const hint = 'Begin read, append and flush by testing whether the handle is closed, even for an empty batch.'
      await refuses(reader.read(), CLOSED, hint)
      await refuses(writer.read(), CLOSED, hint)
      await refuses(writer.append(turn(2)), CLOSED, hint)
      await refuses(writer.append([]), CLOSED, hint)
      await refuses(writer.flush(), CLOSED, hint)
    },
  }),

  ...check('handles/close-is-idempotent', {
    title: 'a handle can be closed again, during or after its first close',
    rules: ['HND-12'],
    async run(context) {
      const writer = await (await mountStored(context)).open(ID, 'write')

      const hint = 'Keep the promise of the first close and return it from later ones.'
      await succeeds(Promise.all([writer.close(), writer.close()]), hint)
      await succeeds(writer.close(), hint)
    },
  }),

  ...check('handles/async-dispose-closes', {
    title: 'Symbol.asyncDispose closes a handle',
    rules: ['HND-12'],
    async run(context) {
      const provider = await mountStored(context)
      const writer = await provider.open(ID, 'write')

      const hint = 'Give handles a [Symbol.asyncDispose] method that calls close. DSH opens them with `await using`.'
      const rejection = await rejectionOf(writer[Symbol.asyncDispose]())
      if (rejection) fail({ expected: 'the handle closes', observed: showRejection(rejection), hint })

      await refuses(writer.read(), CLOSED, hint)
      await succeeds(provider.open(ID, 'write'), hint)
    },
  }),

  ...check('handles/disposal-closes-handles', {
    title: 'disposing of an instance closes its handles',
    rules: ['MNT-7'],
    async run(context) {
      const { turn, turns } = await samplesFor(context)
      const provider = await mountStored(context)
      const [reader, writer] = [await provider.open(ID, 'read'), await provider.open(ID, 'write')]
      await writer.append(turn(2))

      await provider.dispose()

      const hint =
        "Track every open handle and close each at disposal. The adapter's `dispose` must dispose of the provider."
      await refuses(reader.read(), CLOSED, hint)
      await refuses(writer.append(turn(3)), CLOSED, hint)
      same('events', (await loadFresh(context, ID)).events, turns(2), hint)
      await succeeds(extend(await context.mount(), ID, turn(3)), hint)
    },
  }),
]
