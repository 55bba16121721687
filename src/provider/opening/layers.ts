// The rules that a provider puts on events beside those of its catalog, as layers of validation.

import type { SessionEvent } from '../../format/model.ts'
import type { ValidationLayer } from '../../format/parts.ts'
import type { Fault, Origin } from '../../format/refusal.ts'
import { adoptionFault } from '../../releases/session/adoption.ts'
import { streamReplayFault } from '../../releases/session/stream-replay.ts'

export const ADOPTION_STAGE = 'adoption'

/** The formats whose events these rules were written for. A fork's later format may have reshaped them. */
const STREAM_VERSIONS = [2, 3, 4]

/** Each event on its own: a type that the build knows or may ignore, and the shape that a Session relies on. */
export function adoptionLayer(version: number, eventTypes: ReadonlySet<string>): ValidationLayer {
  return eventLayer(ADOPTION_STAGE, (event) => adoptionFault(event, version, eventTypes))
}

/** Each assistant message against the stream that it embeds. */
export function replayLayer(version: number): ValidationLayer {
  return eventLayer('replay', (event) => (STREAM_VERSIONS.includes(version) ? streamReplayFault(event) : undefined))
}

/** DSH blames the migration, not the log, for what a layer finds in migrated events. */
export function blamingMigration({ stage, createValidator }: ValidationLayer): ValidationLayer {
  return {
    stage,
    createValidator(header) {
      const validator = createValidator(header)
      const finish = validator.finish.bind(validator)
      validator.finish = (cut, context) =>
        finish(cut, {
          origin: context.origin,
          refuse: (fault, blamed) => context.refuse({ ...fault, unsupported: true }, blamed),
        })
      return validator
    },
  }
}

/** Reports what is unsupported before what is malformed, as DSH's two passes do. */
function eventLayer(stage: string, faultOf: (event: SessionEvent) => Fault | undefined): ValidationLayer {
  return {
    stage,
    createValidator() {
      const unsupported: [Fault, Origin][] = []
      const malformed: [Fault, Origin][] = []
      return {
        acceptEvent(event, origin) {
          const fault = faultOf(event)
          if (fault) (fault.unsupported ? unsupported : malformed).push([fault, origin])
        },
        // A run holds stream chunks, which the codec has checked and no rule here is about.
        acceptRun() {},
        finish(_cut, context) {
          for (const [fault, origin] of [...unsupported, ...malformed]) context.refuse(fault, origin)
        },
      }
    },
  }
}
