// Whether DSH can go on with a log that restores: resume it, take the next turn, build its request, and open it again.

import { isObject, membersOf } from '../kernel/json.ts'
import type { SessionEvent, SessionHeader } from '../kernel/model.ts'
import type { ValidationLayer } from '../kernel/parts.ts'
import type { Fault, KeyPath, Origin } from '../kernel/refusal.ts'
import type { LogValidator } from '../kernel/validator.ts'
import { Surface } from '../log-rules/relationships/surface.ts'
import { SentMessage, type Speaker } from './content.ts'
import { Inbox } from './inbox.ts'
import { type ComingEvent, NextTurn } from './next-turn.ts'
import { type Blame, blameFor, type Obstacle, Obstacles } from './obstacles.ts'
import { Projections } from './projections.ts'
import { judgeRequest } from './request.ts'

export interface Outlook {
  /** None means that nothing known stops the session. */
  obstacles: Obstacle[]
  /** The agent preset that must be installed, which the log cannot tell. */
  preset?: string
}

const SPEAKERS = new Map<string, Speaker>([
  ['system/message', 'system'],
  ['developer/message', 'developer'],
  ['user/message', 'user'],
  ['assistant/message', 'assistant'],
  ['tool/result', 'user'],
])

const IN_DATA = ['data']
const IN_MESSAGE = ['data', 'message']

/**
 * Follows the final events of one log. To restore the log with its next turn, it gives that turn to the validators that
 * have just passed the log, so that no event is judged twice.
 */
export class GoingOn {
  private readonly version: 3 | 4
  private readonly obstacles = new Obstacles()
  private readonly inbox = new Inbox(this.obstacles)
  private readonly surface = new Surface<SentMessage>()
  private readonly validators: LogValidator[] = []
  private readonly projections: Projections
  private readonly nextTurn: NextTurn
  private hasMessage = false

  /** `header` is in the format of the DSH that goes on. Only the agent loops of v3 and v4 are known. */
  static at(header: SessionHeader): GoingOn | undefined {
    return header.version === 3 || header.version === 4 ? new GoingOn(header, header.version) : undefined
  }

  private constructor(header: SessionHeader, version: 3 | 4) {
    this.version = version
    this.projections = new Projections(header, version, this.obstacles)
    this.nextTurn = new NextTurn(version)
  }

  /** Use the result in place of a layer of the Session's rules. */
  onResuming({ stage, createValidator }: ValidationLayer): ValidationLayer {
    return { stage, createValidator: (header) => this.validators[this.validators.push(createValidator(header)) - 1]! }
  }

  /** The same for the format's rules, which before v4 a provider does not apply to a log in its own format. */
  onOpening(layer: ValidationLayer): ValidationLayer {
    return this.version === 3 ? layer : this.onResuming(layer)
  }

  acceptEvent(event: SessionEvent, origin: Origin): void {
    const speaker = this.speakerOf(event)
    if (speaker) {
      const [message, keyPath] = messageOf(event)
      const blame = blameFor(origin, message)
      if (!this.hasMessage && speaker !== 'system') this.noteHeadless(blame)
      this.hasMessage = true
      this.projections.acceptMessage(event, message, keyPath, blame)
      this.show(event, new SentMessage(speaker, message, keyPath, blame, this.version))
    } else if (event.type === 'agent/inbox/spliced') this.inbox.splice(event.data, origin)
    this.projections.acceptEvent(event, origin)
    this.nextTurn.acceptEvent(event, origin)
  }

  /** Call it once the validators have finished with the stored events. `mustTakeTurn` allows no short cut. */
  finish(inheritedEventCount: number, { mustTakeTurn = false } = {}): Outlook {
    const { projections, obstacles } = this
    // With no turn to close and no message to take, the next turn is the same for every log, and needs only a head.
    const isPlain = !mustTakeTurn && !this.nextTurn.isInTurn && this.inbox.isEmpty
    const coming = isPlain ? [] : this.nextTurn.events(this.inbox)
    for (const { event, blame, keyPath } of coming) {
      const speaker = this.speakerOf(event)
      if (!speaker) continue
      const [message] = messageOf(event)
      if (keyPath) projections.acceptMessage(event, message, keyPath, blame)
      this.show(event, new SentMessage(speaker, message, keyPath ?? IN_DATA, blame, this.version))
    }
    projections.finish(inheritedEventCount)
    if (!isPlain) this.restoreWith(coming, inheritedEventCount)
    // The request of a turn that ruins the log would only show the same fault again.
    if (!obstacles.has('next-turn-refused')) judgeRequest(this.surface.contents(), obstacles)
    const { preset } = projections
    return { obstacles: obstacles.inLogOrder(), ...(typeof preset === 'string' && { preset }) }
  }

  private speakerOf({ type }: SessionEvent): Speaker | undefined {
    return this.version === 3 && type === 'developer/message' ? undefined : SPEAKERS.get(type)
  }

  private noteHeadless(blame: Blame): void {
    const start = 'this message comes before the first system message'
    const isCertain = this.version === 4
    const message = isCertain
      ? `${start}. The next turn adds one, and the log then never opens again`
      : `${start}. Once a turn has added one, the migration to v4 refuses the log`
    this.obstacles.add({ code: 'message-before-head', message, grade: isCertain ? 'stuck' : 'likely' }, blame)
  }

  private show({ seq, surfaceOp, sourceEventSeqs }: SessionEvent, sent: SentMessage): void {
    if (!isObject(surfaceOp)) return this.surface.append(seq, sent)
    sent.hide(this.surface.contentsOf(surfaceOp.startSeq, surfaceOp.endSeq))
    this.surface.replace(seq, sent, surfaceOp.startSeq, surfaceOp.endSeq, sourceEventSeqs)
  }

  private restoreWith(coming: readonly ComingEvent[], inheritedEventCount: number): void {
    const causes = new Map<Origin | undefined, ComingEvent>(coming.map((each) => [{}, each]))
    const blamed = new Set<Blame>()
    const refuse = (fault: Fault, origin?: Origin): void => {
      const cause = causes.get(origin)
      // The rest are faults of stored events, and the missing head, which was laid to the first message.
      if (!cause || blamed.has(cause.blame) || fault.code === 'system-head-missing') return
      const { event, blame, keyPath } = cause
      blamed.add(blame)
      this.obstacles.add(
        keyPath
          ? {
              code: 'queued-message-invalid',
              message: `the next turn stores this queued message as a user/message, which is refused: ${fault.message}`,
              keyPath,
            }
          : { code: 'next-turn-refused', message: `the ${event.type} that DSH adds next is refused: ${fault.message}` },
        blame,
      )
    }
    for (const validator of this.validators) {
      for (const [origin, { event }] of causes) validator.acceptEvent(event, origin!)
      validator.finish(inheritedEventCount, { origin: {}, refuse })
    }
  }
}

function messageOf({ type, data }: SessionEvent): [message: unknown, keyPath: KeyPath] {
  return type === 'user/message' ? [data, IN_DATA] : [membersOf(data).message, IN_MESSAGE]
}
