// What goes wrong when a provider is only asked to store a session and give it back.

import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { type PlainFault, symptomOf } from '../../src/harness/execution/diagnosis.ts'
import type { Symptom } from '../../src/harness/failure.ts'
import { skipIn } from '../../src/harness/skip.ts'
import { sharedMembers } from './expect.ts'
import { ID } from './released-logs.ts'
import { type Samples, samplesFor } from './samples.ts'
import { load, store } from './sessions.ts'
import { conversation } from './stories.ts'
import { symptomsOf } from './symptoms.ts'

const PLAINLY = 'This also happens when a session is only created, written and read again, so start there.'

export async function plainFaultsOf(context: CheckContext): Promise<PlainFault[]> {
  // There are none for a fork's format without its catalog, and the checks say so.
  const samples = await samplesFor(context).catch(() => undefined)
  if (!samples) return []
  const faults: PlainFault[] = []
  for (const batches of [[samples.currentLog(conversation).restored.events], [samples.turn(1), samples.turn(2)]])
    faults.push(...(await context.withFreshStorage((fresh) => roundTrip(fresh, samples, batches))))
  return faults
}

async function roundTrip(context: CheckContext, { header }: Samples, batches: SessionEvent[][]): Promise<PlainFault[]> {
  const faults: PlainFault[] = []
  const note = (rule: string, symptoms: Iterable<Symptom>): void => {
    for (const symptom of symptoms) faults.push({ ...symptom, rule, hint: `${symptom.hint ?? ''} ${PLAINLY}`.trim() })
  }
  const noting = (rule: string, part: () => Promise<void>): Promise<void> =>
    part().catch((cause: unknown) => {
      if (!skipIn(cause)) note(rule, [symptomOf({ code: 'wrongly-refused', cause: cause ?? 'nothing' })!])
    })
  const compareHeader = (found: object | undefined) =>
    note('REV-2', symptomsOf(sharedMembers(found, header()), header()))

  await noting('HND-13', async () => {
    await store(await context.mount(), header(), ...structuredClone(batches))
    const reader = await context.mount()
    const found = await load(reader, ID)
    note('HND-13', symptomsOf(found.events, batches.flat()))
    compareHeader(found.header)
    await noting('REV-2', async () => compareHeader((await reader.stat(ID))?.header))
    await noting('REV-2', async () => compareHeader((await reader.list())[0]?.header))
    await load(reader, ID, 'write')
  })
  return faults
}
