// Runs whole-log validators over final events, as a stream or in the shape of DSH's restorers.

import { originOf } from './context.ts'
import { Judge } from './judge.ts'
import type { Artifact, EventRun, SessionEvent, SessionHeader } from './model.ts'
import type { Restorer, ValidationLayer } from './parts.ts'
import type { Origin } from './refusal.ts'
import type { LogValidator } from './validator.ts'

/** The validators of one log. Earlier layers report first. */
export class Validation {
  private readonly layers: { stage: string; validator: LogValidator }[]

  constructor(layers: readonly ValidationLayer[], header: SessionHeader) {
    this.layers = layers.map(({ stage, createValidator }) => ({ stage, validator: createValidator(header) }))
  }

  acceptEvent(event: SessionEvent, origin: Origin): void {
    for (const { validator } of this.layers) validator.acceptEvent(event, origin)
  }

  acceptRun(run: EventRun, origin: Origin): void {
    for (const { validator } of this.layers) {
      if (validator.acceptRun) validator.acceptRun(run, origin)
      else for (const event of run.expand()) validator.acceptEvent(event, origin)
    }
  }

  finish(inheritedEventCount: number, judge: Judge, alwaysUnsupported = false): void {
    for (const { stage, validator } of this.layers) {
      validator.finish(inheritedEventCount, {
        origin: judge.origin,
        refuse: (fault, origin) => judge.refuse({ stage, alwaysUnsupported }, fault, origin),
      })
    }
  }
}

/** A restorer that any catalog can call with a whole log, and that ours streams events through instead. */
export function createRestorer(layers: readonly ValidationLayer[]): Restorer {
  const restore = (artifact: Artifact): Artifact => {
    const validation = new Validation(layers, artifact.header)
    for (const event of artifact.events) validation.acceptEvent(event, originOf(event))
    validation.finish(artifact.inheritedEventCount, new Judge({}))
    return artifact
  }
  return Object.assign(restore, { layers })
}
