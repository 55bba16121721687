// Creating a session, and its life until the first write.

import type { SessionHeader } from '../../src/formats/kernel/model.ts'
import { type Check, check } from '../../src/harness/check.ts'
import {
  ALREADY_EXISTS,
  includes,
  NOT_FOUND,
  refuses,
  rejectionOf,
  rejects,
  same,
  succeeds,
} from '../support/expect.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { listedIds, load, loadFresh, store } from '../support/sessions.ts'

const BAD_HEADERS: Record<string, object[]> = {
  'bad-created-at': [{ createdAt: -1 }, { createdAt: 1.5 }, { createdAt: 2 ** 53 }, { createdAt: '1' }],
  'not-json': [{ createdAt: Number.NaN }, { delegationDepth: 1n }, { agentPreset: undefined }],
}

export const creating: Check[] = [
  ...check('handles/create-returns-write-handle', {
    title: 'create returns a write handle with the id and header that it was given',
    rules: ['API-1'],
    async run(context) {
      const { header } = await samplesFor(context)
      const given = header({ parentSession: 'p1', origin: 'subagent', delegationDepth: 2, agentPreset: 'review' })
      const provider = await context.mount()

      const handle = await provider.create({ ...given })

      const { id, access, inheritedEventCount } = handle
      const hint = "Set the handle's `id`, `access`, `inheritedEventCount` and `header` from the arguments of create."
      same('handle', { id, access, inheritedEventCount }, { id: ID, access: 'write', inheritedEventCount: 0 }, hint)
      includes('handle.header', handle.header, given, hint)
      if (!(await rejectionOf(provider.create(header({ id: 'foreign', version: context.formatVersion + 1 }))))) {
        context.note(
          'Recent DSH releases refuse to create a session of another format version; this provider does not.',
        )
      }
    },
  }),

  ...check('handles/pending-is-visible-to-its-instance', {
    title: 'the creating instance sees a session before anything is written',
    rules: ['API-2'],
    async run(context) {
      const { header } = await samplesFor(context)
      const provider = await context.mount()

      await provider.create(header())

      const hint = 'Keep created sessions in memory, and consult them in stat, list and open before the storage.'
      includes('snapshot.header', (await provider.stat(ID))?.header, header(), hint)
      same('listed ids', await listedIds(provider), [ID], hint)
      same('events', (await succeeds(load(provider, ID), hint)).events, [], hint)
    },
  }),

  ...check('handles/pending-is-hidden-from-others', {
    title: 'another instance cannot see a session that has had no event and no flush',
    rules: ['API-3'],
    async run(context) {
      const { header } = await samplesFor(context)
      const creator = await context.mount()

      await creator.create(header())

      const other = await context.mount()
      const hint = 'Store nothing in create. Write the session at its first non-empty append or its first flush.'
      same('snapshot', await other.stat(ID), undefined, hint)
      same('listed ids', await listedIds(other), [], hint)
      await refuses(other.open(ID, 'read'), NOT_FOUND, hint)
    },
  }),

  ...check('handles/closing-erases-pending', {
    title: 'closing a session that was never written erases it and frees its id',
    rules: ['API-4'],
    async run(context) {
      const { header } = await samplesFor(context)
      const provider = await context.mount()
      const handle = await provider.create(header())

      await handle.close()

      const hint = 'When a handle closes with no event and no flush, forget the session instead of storing it.'
      same('snapshot', await provider.stat(ID), undefined, hint)
      same('listed ids', await listedIds(provider), [], hint)
      await refuses(provider.open(ID, 'read'), NOT_FOUND, hint)
      await succeeds(provider.create(header()), hint)
    },
  }),

  ...check('handles/flush-stores-empty-session', {
    title: 'flushing a session with no events stores it',
    rules: ['API-5'],
    async run(context) {
      const { header } = await samplesFor(context)
      const handle = await (await context.mount()).create(header())

      await handle.flush()

      const hint = 'Make flush write the header even when no event is waiting.'
      same('events', (await succeeds(loadFresh(context, ID), hint)).events, [], hint)
      await handle.close()
      same('listed ids', await listedIds(await context.mount()), [ID], hint)
    },
  }),

  ...check('handles/create-refuses-pending-id', {
    title: 'create refuses an id that is pending, whatever the cwd',
    rules: ['API-6'],
    async run(context) {
      const { header } = await samplesFor(context)
      const provider = await context.mount()
      await provider.create(header())

      const hint = 'Reserve the id in memory when create is called. The cwd is no part of the key.'
      await refuses(provider.create(header()), ALREADY_EXISTS, hint)
      await refuses(provider.create(header({ cwd: '/elsewhere' })), ALREADY_EXISTS, hint)
    },
  }),

  ...check('handles/create-refuses-stored-id', {
    title: 'create refuses an id that is stored, whatever the cwd and whichever instance stored it',
    rules: ['API-6'],
    async run(context) {
      const { header, turn } = await samplesFor(context)
      const [creator, other] = [await context.mount(), await context.mount()]
      await store(creator, header(), turn(1))
      await store(creator, header({ id: 'empty' }))

      const hint = 'Look the id up in the storage during create, not at the first write. The cwd is no part of the key.'
      for (const provider of [creator, other]) {
        await refuses(provider.create(header()), ALREADY_EXISTS, hint)
        await refuses(provider.create(header({ cwd: '/elsewhere' })), ALREADY_EXISTS, hint)
        await refuses(provider.create(header({ id: 'empty' })), ALREADY_EXISTS, 'A stored session may have no events.')
      }
      const spare = 'A refused create must leave the session alone, and give up its reservation of the id.'
      same('events', (await succeeds(load(other, ID, 'write'), spare)).events, turn(1), spare)
    },
  }),

  ...check('handles/concurrent-creates-have-one-winner', {
    title: 'of two concurrent creates of one id, exactly one succeeds',
    rules: ['API-6'],
    async run(context) {
      const { header } = await samplesFor(context)
      const provider = await context.mount()

      const refusals = await Promise.all([header(), header()].map((given) => rejectionOf(provider.create(given))))

      const names = refusals.flatMap((refusal) => (refusal ? [refusal.name] : []))
      same('rejections', names, [ALREADY_EXISTS], 'Test and reserve the id with no await in between.')
    },
  }),

  ...check('handles/create-copies-header', {
    title: 'changing the header after calling create changes nothing',
    rules: ['API-11'],
    async run(context) {
      const { header, turn } = await samplesFor(context)
      const provider = await context.mount()
      const given = header({ agentPreset: 'original' })

      const creating = provider.create(given)
      Reflect.set(given, 'agentPreset', 'changed by the caller')
      const handle = await creating
      await handle.append(turn(1))
      await handle.close()

      const hint = 'Copy the header in create before the first await.'
      same('handle.header.agentPreset', handle.header.agentPreset, 'original', hint)
      same('stored header.agentPreset', (await loadFresh(context, ID)).header.agentPreset, 'original', hint)
    },
  }),

  ...check('handles/create-refuses-bad-header', {
    title: 'create refuses a malformed header with a TypeError and leaves the id free',
    rules: ['API-11'],
    variants: BAD_HEADERS,
    async run(context, faults) {
      const { header } = await samplesFor(context)
      const provider = await context.mount()

      for (const fault of faults) {
        const hint = `Check in create that the header is lossless JSON and that createdAt is a safe integer of 0 or more. This one has a bad ${Object.keys(fault).join()}.`
        await refuses(provider.create({ ...header(), ...fault } as SessionHeader), 'TypeError', hint)
      }

      await succeeds(provider.create(header()), 'Validate the header before reserving its id.')
    },
  }),

  ...check('handles/create-refuses-seed-mismatch', {
    title: 'create refuses an inherited count that contradicts isSeeded',
    rules: ['API-12'],
    variants: {
      'seeded-without-count': { members: { isSeeded: true, parentSession: 'p1' }, options: {} },
      'unseeded-with-count': { members: {}, options: { inheritedEventCount: 2 } },
    },
    async run(context, { members, options }) {
      const { header } = await samplesFor(context)
      const provider = await context.mount()

      const hint = 'In create, require inheritedEventCount when isSeeded is true, and allow only 0 or none otherwise.'
      await rejects(provider.create(header(members), options), hint)

      await succeeds(provider.create(header({ id: 'unseeded' }), { inheritedEventCount: 0 }), hint)
    },
  }),
]
