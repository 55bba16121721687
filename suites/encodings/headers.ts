// The header line: how it is written, and which ones open.

import type { JsonObject } from '../../src/formats/kernel/model.ts'
import { NEWEST_VERSION } from '../../src/formats/targets.ts'
import { type Check, check } from '../../src/harness/check.ts'
import { same, sameLog, succeeds } from '../support/expect.ts'
import { refusesHeader } from '../support/headers.ts'
import { oldLog, packedVersions } from '../support/history.ts'
import { rowsAt } from '../support/log-files.ts'
import { logPath, plantFile } from '../support/planting.ts'
import { ID, type HeaderMembers } from '../support/released-logs.ts'
import { needsFormat, samplesFor } from '../support/samples.ts'
import { load, loadFresh, store } from '../support/sessions.ts'
import { emptyTurns, fork } from '../support/stories.ts'

const EVERY_KEY = 'type version id createdAt cwd parentSession isSeeded origin delegationDepth agentPreset'

const WRITTEN_KEYS: Record<string, { members: HeaderMembers; keys: string }> = {
  'every-option': { members: { agentPreset: 'review', origin: 'subagent', parentSession: 'p1' }, keys: EVERY_KEY },
  'no-options': {
    members: { cwd: undefined, delegationDepth: undefined },
    keys: 'type version id createdAt isSeeded delegationDepth',
  },
}

const MALFORMED: Record<string, JsonObject[]> = {
  'unknown-key': [{ conformanceProbe: 1 }],
  'null-option': [{ parentSession: null }, { agentPreset: null }],
  'bad-count': [{ createdAt: -1 }, { delegationDepth: 0.5 }],
  'bad-value': [{ origin: 'conformance-probe' }, { cwd: 'srv/app' }],
}

export const headers: Check[] = [
  ...check('encodings/header-keys', {
    title: "the header line has DSH's keys in DSH's order",
    rules: ['HDR-2'],
    needs: ['files'],
    variants: WRITTEN_KEYS,
    async run(context, { members, keys }) {
      needsFormat(context, 2)
      const { header, turn } = await samplesFor(context)
      await store(await context.mount(), header(members), turn(1))

      const hint = "Write what the catalog's encodeCurrentHeader returns. Leave an absent option out; never write null."
      const [written = {}] = await rowsAt(logPath(context, { cwd: header(members).cwd }), hint)

      const isForksOwn = (key: string): boolean =>
        context.formatVersion > NEWEST_VERSION && !EVERY_KEY.split(' ').includes(key)
      same(
        'header keys',
        Object.keys(written)
          .filter((key) => !isForksOwn(key))
          .join(' '),
        keys,
        hint,
      )
    },
  }),

  ...check('encodings/header-keys-in-any-order', {
    title: 'a header is read whatever the order of its keys',
    rules: ['HDR-2'],
    needs: ['files'],
    async run(context) {
      const log = (await samplesFor(context)).currentLog()
      await plantFile(context, { ...log, header: Object.fromEntries(Object.entries(log.header).reverse()) })

      const hint = 'Parse the header line as JSON. Do not match its text.'
      sameLog(await succeeds(loadFresh(context, ID), hint), log.restored, hint)
    },
  }),

  ...check('encodings/malformed-header-is-refused', {
    title: 'a header with an unknown key or a bad value does not open',
    rules: ['HDR-2'],
    needs: ['files'],
    variants: MALFORMED,
    async run(context, faults) {
      needsFormat(context, 2)
      for (const fault of faults) {
        await refusesHeader(
          context,
          fault,
          `Validate it with the catalog's readHeader. It has ${JSON.stringify(fault)}.`,
        )
      }
    },
  }),

  ...check('encodings/retired-header-field-is-refused', {
    title: 'a header with a retired policy field does not open',
    rules: ['HDR-5'],
    needs: ['files'],
    variants: { 'sandbox-mode': { sandboxMode: 'read-only' }, 'approval-policy': { approvalPolicy: 'ask' } },
    run: (context, fault) =>
      refusesHeader(context, fault, 'Refuse it. Ignoring the field would resume the session under another policy.'),
  }),

  ...check('encodings/seed-length-means-seeded', {
    title: 'a v0 or v1 header is seeded exactly when it has seedLength, even of 0',
    rules: ['HDR-3'],
    needs: ['files'],
    async run(context) {
      const provider = await context.mount()
      for (const version of await packedVersions(context)) {
        for (const isSeeded of [true, false]) {
          const id = `v${version}-${isSeeded ? 'seed-length-0' : 'no-seed-length'}`
          await plantFile(context, oldLog(version, emptyTurns(1), { id, isSeeded }))

          const hint = 'Test whether seedLength is present, not whether it is above 0.'
          same('header.isSeeded', (await succeeds(load(provider, id), hint)).header.isSeeded, isSeeded, hint)
        }
      }
    },
  }),

  ...check('encodings/seed-length-is-written', {
    title: 'before v2, a seeded header is written with seedLength in place of isSeeded',
    rules: ['HDR-3'],
    needs: ['files'],
    async run(context) {
      needsFormat(context, 0, 1)
      const { header, inheritedEventCount, events } = (await samplesFor(context)).currentLog(fork).restored
      const writer = await (await context.mount()).create(header, { inheritedEventCount })
      await writer.append(events)
      await writer.close()

      const hint = 'In v0 and v1, write the inherited count as seedLength, and no isSeeded.'
      const [written] = await rowsAt(logPath(context), hint)
      same('header.seedLength', written?.seedLength, inheritedEventCount, hint)
      same('header.isSeeded', written?.isSeeded, undefined, hint)
    },
  }),
]
