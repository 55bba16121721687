import { GoingOn, type Outlook } from '../../src/formats/going-on/going-on.ts'
import { Inbox } from '../../src/formats/going-on/inbox.ts'
import { NextTurn } from '../../src/formats/going-on/next-turn.ts'
import { Obstacles } from '../../src/formats/going-on/obstacles.ts'
import type { Catalog } from '../../src/formats/kernel/catalog-api.ts'
import { originOf } from '../../src/formats/kernel/context.ts'
import { Judge } from '../../src/formats/kernel/judge.ts'
import type { Artifact } from '../../src/formats/kernel/model.ts'
import { Validation } from '../../src/formats/kernel/restorer.ts'
import { SESSION_STAGE } from '../../src/formats/session-rules/validator.ts'

/**
 * Does this session take the next turn? Nothing for a format whose agent loop is not known. Throws the refusal of an
 * artifact that does not restore. Obstacles have a `seq`, and no line but the header's.
 */
export function outlookOf(
  { header, events, inheritedEventCount }: Artifact,
  catalog: Required<Catalog>,
): Outlook | undefined {
  const goingOn = GoingOn.at(header)
  if (!goingOn) return undefined
  const layers = catalog.parts.restoreCurrent.layers!.map((layer) =>
    layer.stage === SESSION_STAGE ? goingOn.onResuming(layer) : goingOn.onOpening(layer),
  )
  const validation = new Validation(layers, header)
  for (const event of events) {
    const origin = originOf(event)
    validation.acceptEvent(event, origin)
    goingOn.acceptEvent(event, origin)
  }
  validation.finish(inheritedEventCount, new Judge({}))
  return goingOn.finish(inheritedEventCount)
}

/** What DSH would append to these v4 events. */
export function nextTurnAfter(events): any[] {
  const [turn, inbox] = [new NextTurn(4), new Inbox(new Obstacles())]
  for (const event of events) {
    turn.acceptEvent(event, {})
    if (event.type === 'agent/inbox/spliced') inbox.splice(event.data, {})
  }
  return turn.events(inbox).map(({ event }) => event)
}
