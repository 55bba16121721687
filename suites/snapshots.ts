// What `stat` and `list` report: headers and revisions.

import type { SessionPersistence } from '../src/contract/api.ts'
import { AWKWARD_TEXT } from '../src/generators/awkward.ts'
import { type Check, check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import { fail } from '../src/harness/failure.ts'
import { withLoneSurrogates } from './support/awkward.ts'
import { show } from './support/difference.ts'
import { includes, rejectionOf, same, succeeds } from './support/expect.ts'
import { withDepth } from './support/losses.ts'
import { ID, type HeaderMembers } from './support/released-logs.ts'
import { samplesFor } from './support/samples.ts'
import { listedIds, load, mountStored, store } from './support/sessions.ts'

const HEADERS: Record<string, HeaderMembers> = {
  'no-options': { cwd: undefined, delegationDepth: undefined, createdAt: 0 },
  'every-option': { parentSession: 'p1', origin: 'subagent', delegationDepth: 3, agentPreset: 'review' },
  'awkward-values': {
    createdAt: Number.MAX_SAFE_INTEGER,
    cwd: '/srv/Café 会话/../app/',
    parentSession: AWKWARD_TEXT.nul,
    agentPreset: AWKWARD_TEXT.quotes,
  },
  'long-values': { agentPreset: '会'.repeat(10_000) },
}

export const snapshots: Check[] = [
  ...check('snapshots/headers-agree', {
    title: 'stat, list and open give one header, with everything that create was given',
    rules: ['REV-2'],
    variants: HEADERS,
    async run(context, members) {
      await headersAgree(context, members)
      if (members !== HEADERS['awkward-values']) return
      await withLoneSurrogates(context, (fresh) =>
        headersAgree(fresh, { agentPreset: AWKWARD_TEXT['lone-surrogates'] }),
      )
    },
  }),

  ...check('snapshots/list-has-each-session-once', {
    title: 'list has every stored session once, whether or not it has a writer',
    rules: ['REV-2'],
    async run(context) {
      const { header, turn } = await samplesFor(context)
      const provider = await mountStored(context)
      await store(provider, header({ id: 'child', origin: 'subagent', parentSession: ID, delegationDepth: 1 }), turn(1))
      await store(provider, header({ id: 'elsewhere', cwd: '/elsewhere' }), turn(1))
      await (await provider.create(header({ id: 'open' }))).append(turn(1))

      const hint = 'List every session of every project, and merge pending ones with stored ones by id.'
      same('listed ids', await listedIds(provider), ['child', 'elsewhere', 'open', ID], hint)
    },
  }),

  ...check('snapshots/list-has-no-page-size', {
    title: 'list has every session, however many there are',
    rules: ['REV-2'],
    async run(context) {
      const { header } = await samplesFor(context)
      const ids = Array.from({ length: context.exhaustive ? 1010 : 110 }, (_, index) => `s${index}`).sort()
      const provider = await context.mount()
      for (const id of ids) await store(provider, header({ id }))

      const hint = 'Callers cannot ask for a next page. Fetch them all, and list a session that has no events too.'
      same('listed ids', await listedIds(await context.mount()), ids, hint)
    },
  }),

  ...check('snapshots/revision-holds-still', {
    title: 'stat and list give the same revision for as long as nothing is written',
    rules: ['REV-1'],
    async run(context) {
      const provider = await mountStored(context)
      const revision = await revisionOf(provider)

      await load(provider, ID)

      const hint = 'Derive the revision from the stored log alone, in the same way for stat and list.'
      same('typeof revision', typeof revision, 'string', 'A revision is an opaque string.')
      same('stat revision', await revisionOf(provider), revision, hint)
      same('list revision', (await provider.list())[0]?.revision, revision, hint)
    },
  }),

  ...check('snapshots/revision-moves-on-append', {
    title: 'each append gives a new revision',
    rules: ['REV-1'],
    async run(context) {
      const { turn } = await samplesFor(context)
      const provider = await mountStored(context)
      const writer = await provider.open(ID, 'write')

      for (const event of [...turn(2), ...turn(3)]) {
        const before = await revisionOf(provider)
        await writer.append([event])
        if ((await revisionOf(provider)) !== before) continue
        const hint = 'Put the event count or a counter in the revision. A timestamp can stand still across appends.'
        fail({ expected: 'a new revision after the append', observed: `still ${show(before)}`, hint })
      }
    },
  }),

  ...check('snapshots/revision-ignores-ownership', {
    title: 'opening for writing and closing leave the revision alone',
    rules: ['REV-3'],
    async run(context) {
      const provider = await mountStored(context)
      const revision = await revisionOf(provider)
      const hint = 'Keep ownership out of the revision: taking or releasing a lease is not a change to the log.'

      const writer = await provider.open(ID, 'write')
      same('revision', await revisionOf(provider), revision, hint)
      await writer.close()
      same('revision', await revisionOf(provider), revision, hint)
    },
  }),
]

async function headersAgree(context: CheckContext, members: HeaderMembers): Promise<void> {
  const { header, turn } = await samplesFor(context)
  const hint = 'Store the header whole, leave absent members absent, and decode it in one place for all three calls.'
  const storing = store(await context.mount(), header(members), turn(1))
  if (members === HEADERS['long-values'] && (await rejectionOf(storing)))
    return context.note('The provider refuses a header with a text of 10,000 characters. No rule promises that much.')
  await succeeds(storing, hint)

  const fresh = await context.mount()
  const opened = (await succeeds(load(fresh, ID), hint)).header

  includes('handle.header', opened, header(members), hint)
  same('stat header', withDepth((await fresh.stat(ID))?.header), withDepth(opened), hint)
  same('list header', withDepth((await fresh.list())[0]?.header), withDepth(opened), hint)
}

async function revisionOf(provider: SessionPersistence): Promise<string | undefined> {
  return (await provider.stat(ID))?.revision
}
