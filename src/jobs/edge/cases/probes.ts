// Small logs in the source format, and the faults and odd events that laws plant in them.

import { CannotRunError } from '../../../base/job.ts'
import { DELIVERY } from '../../../formats/delivery.ts'
import type { JsonObject } from '../../../formats/kernel/model.ts'
import type { Log } from '../../../formats/kernel/whole-log.ts'
import { NEWEST_VERSION } from '../../../formats/targets.ts'
import { type Story, writeStory } from '../../../generators/index.ts'
import type { EdgeSubject } from '../subject/subject.ts'
import { attempt } from './attempt.ts'
import { atSource } from './history.ts'
import type { NamedLog } from './logs.ts'

const CREATED_AT = 1_700_000_000_000

const ONE_TURN: Story['scenes'] = [
  {
    kind: 'turn',
    prompt: 'Hello',
    end: 'completed',
    steps: [
      {
        system: 'Be brief',
        failures: [],
        reasoning: [],
        text: ['Hi'],
        calls: [{ name: 'read', args: ['{}'], output: 'Done', outcome: 'ok' }],
        packing: 'events',
      },
    ],
  },
]

function written(subject: EdgeSubject, name: string, story: Partial<Story>): NamedLog {
  const log = writeStory(
    { id: 'probe', createdAt: CREATED_AT, scenes: [], ...story },
    Math.min(subject.from, NEWEST_VERSION),
  )
  const { value, error } = attempt(() => atSource(subject, log))
  if (error) throw new CannotRunError(`The chain below the edge cannot migrate ${name}: ${error.message}`)
  return { ...value, name }
}

/** Has one row for each event. */
export function oneTurn(subject: EdgeSubject): NamedLog {
  return written(subject, 'a session of one turn', { scenes: ONE_TURN })
}

export function oneEvent(subject: EdgeSubject): NamedLog {
  return written(subject, 'a session of one event', { scenes: [{ kind: 'note', type: 'plan/mode' }] })
}

/** Its header has every optional member. */
export function fork(subject: EdgeSubject): NamedLog {
  const subagent = { parent: 'parent', label: 'Task', descriptor: true }
  const members = { id: 'fork', cwd: process.platform === 'win32' ? 'C:\\app' : '/srv/app', agentPreset: 'minimal' }
  return written(subject, 'a forked subagent', {
    ...members,
    subagent,
    inherited: ONE_TURN,
    scenes: [...ONE_TURN, { kind: 'delivery' }],
  })
}

export function withEvent<Planted extends Log>(log: Planted, event: JsonObject): Planted {
  return {
    ...log,
    rows: [...log.rows, { type: event.type, seq: log.rows.length, time: CREATED_AT, data: {}, ...event }],
  }
}

export function withDelivery<Planted extends Log>(log: Planted, version: number, data: JsonObject = {}): Planted {
  const generation = version > 0 && { sessionFormatVersion: version }
  return withEvent(log, { type: DELIVERY, data: { sessionId: log.header.id, throughSeq: 0, ...generation, ...data } })
}

/** Faults that can be planted in a log of any format, knowing only its version. */
export const FAULTS: Record<string, (log: Log, version: number) => Log> = {
  'delivery-wrong-session': (log, version) => withDelivery(log, version, { sessionId: 'another-session' }),
  'delivery-ahead': (log, version) => withDelivery(log, version, { throughSeq: log.rows.length }),
  'unknown-event-type': (log) => withEvent(log, { type: 'conformance/unknown' }),
  'outside-turn': (log) => withEvent(log, { type: 'turn/end', data: { turn: 1, reason: { kind: 'completed' } } }),
  'unexpected-seed-marker': (log) => withEvent(log, { type: 'session/end-seed', data: { inherited: true } }),
}
