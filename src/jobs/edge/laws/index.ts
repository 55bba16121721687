// The laws that are judged by running an edge, in the order of the report.

import type { EdgeSubject } from '../subject/subject.ts'
import { changesLaw } from './changes.ts'
import { conversationLaw } from './conversation.ts'
import { cutLaws } from './cut.ts'
import { headerMembersLaw, headerOnlyLaw } from './headers.ts'
import { historyLaw, roundTripLaw, withRoundTrip } from './history.ts'
import type { Law } from './law.ts'
import { inheritedNamesLaw, pluginEventLaws } from './names.ts'
import { denseLaw, losslessLaw, referencesLaw } from './output.ts'
import { dormantDeliveryLaw, sourceRefusalLaws, targetRefusalLaws } from './refusals.ts'
import { deterministicLaw, isolationLaw, packedRunsLaw } from './stages.ts'

export async function lawsFor(subject: EdgeSubject): Promise<Law[]> {
  return [
    historyLaw(subject),
    conversationLaw(subject),
    deterministicLaw,
    isolationLaw(subject),
    packedRunsLaw,
    headerOnlyLaw,
    headerMembersLaw(subject),
    losslessLaw,
    inheritedNamesLaw(subject),
    denseLaw,
    referencesLaw,
    ...cutLaws(subject),
    roundTripLaw,
    ...(await sourceRefusalLaws(subject)),
    ...targetRefusalLaws(subject),
    dormantDeliveryLaw(subject),
    ...pluginEventLaws(subject),
    changesLaw(subject),
  ].map(withRoundTrip)
}
