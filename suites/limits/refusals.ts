// A fault at the very end of a long batch. A store that works in pages has by then written the ones before it.

import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import { type Check, check } from '../../src/harness/check.ts'
import { rejectionOf, rejects, same, succeeds } from '../support/expect.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { loadFresh, mountStored, readAll } from '../support/sessions.ts'

const FAULTS: Record<string, [rule: string, spoil: (event: SessionEvent) => SessionEvent]> = {
  'wrong-seq': ['HND-5', (event) => ({ ...event, seq: event.seq + 1 })],
  'not-json': ['HND-7', (event) => ({ ...event, data: { count: Number.NaN } })],
}

export const longRefusals: Check[] = Object.entries(FAULTS).flatMap(([name, [rule, spoil]]) =>
  check(`limits/long-batch-is-refused-whole/${name}`, {
    title: 'nothing is stored of a long batch whose last event is wrong',
    rules: [rule],
    needs: ['one-encoding'],
    async run(context) {
      const { turn, turns } = await samplesFor(context)
      const batch = turns(context.exhaustive ? 35_000 : 5500).slice(turn(1).length)
      const writer = await (await mountStored(context)).open(ID, 'write')

      const hint = 'Check the whole batch before you store any of it.'
      await rejects(writer.append([...batch.slice(0, -1), spoil(batch.at(-1)!)]), hint)

      same('events', await readAll(writer), turn(1), hint)
      await succeeds(writer.append(turn(2)), hint)
      await rejectionOf(writer.close())
      same('events', (await succeeds(loadFresh(context, ID), hint)).events, turns(2), hint)
    },
  }),
)
