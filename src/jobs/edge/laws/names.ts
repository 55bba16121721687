// Names that others chose: a plugin's event types, and words that every JavaScript object answers to.

import { isObject, membersOf } from '../../../formats/kernel/json.ts'
import type { JsonObject } from '../../../formats/kernel/model.ts'
import { quoteName } from '../../../formats/kernel/wording.ts'
import { isSound } from '../cases/history.ts'
import type { NamedLog } from '../cases/logs.ts'
import { oneEvent, oneTurn, withEvent } from '../cases/probes.ts'
import type { EdgeSubject } from '../subject/subject.ts'
import { edgeThrew, type Law, NOT_JUDGED, type Violation } from './law.ts'
import { lossyOutput } from './output.ts'

const INHERITED_NAMES = ['constructor', 'toString', '__proto__']
const FIRST_VERSION_WITH_PREFIXES = 4

function withPluginEvent(log: NamedLog, type: string): NamedLog {
  return { ...withEvent(log, { type, ignorable: true }), name: `a log with an ignorable ${quoteName(type)}` }
}

/** For a law about what becomes of the plugin's event. An edge that refuses or drops it keeps the law. */
function byNewType(judge: (type: string) => Violation | false): Law['judge'] {
  return ({ log, outcome, lineage }) => {
    if (outcome.error) return undefined
    if (!lineage) return NOT_JUDGED
    const event = lineage.counterparts.at(-1)
    const violation = event && judge(event.type)
    return violation ? { ...violation, eventType: log.rows.at(-1)?.type as string } : undefined
  }
}

export function pluginEventLaws(subject: EdgeSubject): Law[] {
  const { source, target } = subject.vocabulary
  const added = [...target].filter((type) => !source.has(type))
  const base = oneEvent(subject)
  return [
    {
      id: 'plugin-events/new-names',
      title: "a plugin's old event does not gain the meaning of a new type of the same name",
      hint: 'Rename an ignorable event of that type to plugin:<type>, or refuse it.',
      exempt: added.length === 0 && 'No event type is known to be new. If there is one, export it in eventTypes.',
      probes: added.map((type) => withPluginEvent(base, type)),
      judge: byNewType(
        (type) =>
          target.has(type) && {
            code: 'plugin-event-captured',
            message: `the event is now taken for DSH's own ${type}`,
          },
      ),
    },
    {
      id: 'plugin-events/prefixed',
      title: 'an event that already has the prefix plugin: does not get it again',
      hint: 'The edge to v4 added the prefix, and plugins look their events up under it. Leave such types alone.',
      exempt: subject.from < FIRST_VERSION_WITH_PREFIXES && 'The prefix has a meaning only from v4 on.',
      probes: [withPluginEvent(base, 'plugin:acme/note')],
      judge: byNewType(
        (type) =>
          type.startsWith('plugin:plugin:') && {
            code: 'prefixed-twice',
            message: `its type becomes ${quoteName(type)}`,
          },
      ),
    },
  ]
}

export function inheritedNamesLaw(subject: EdgeSubject): Law {
  const [small, turn] = [oneEvent(subject), oneTurn(subject)]
  return {
    id: 'inherited-names',
    title: 'constructor, toString and __proto__ are names like any other',
    hint: 'Look names up in a Map or with Object.hasOwn, and copy members with spread rather than by assignment.',
    probes: INHERITED_NAMES.flatMap((name) => [
      withPluginEvent(small, name),
      { ...small, header: { ...small.header, agentPreset: name }, name: `a log whose preset is ${name}` },
      {
        ...withEvent(small, { type: 'agent-preset/selected', data: { agentPreset: name } }),
        name: `a log that selects the preset ${name}`,
      },
      ...turn.rows.flatMap((_row, index) => withNameInRow(turn, index, name)),
    ]),
    judge(testCase) {
      const { value, error } = testCase.outcome
      if (value) return lossyOutput(value)
      // DSH's edges up to v3 throw a TypeError for such a type, which they would refuse in any case.
      const isCrash = error.name === 'TypeError' && subject.from >= 3 && isSound(subject, testCase.log)
      return isCrash ? edgeThrew(error, testCase) : undefined
    },
  }
}

/** The log up to one row, with the name as a key of each object in that row's payload, and as the tags of a prompt. */
function withNameInRow(log: NamedLog, index: number, name: string): NamedLog[] {
  const row = log.rows[index] as JsonObject
  const payloads = [withKey(row.data, name)]
  if (row.type === 'user/message') {
    const sources = [{ kind: name }, { kind: 'plugin', plugin: name }]
    payloads.push(...sources.map((source) => ({ ...membersOf(row.data), source })), {
      ...membersOf(row.data),
      content: [{ type: name }],
    })
  }
  return payloads.map((data) => ({
    header: log.header,
    rows: [...log.rows.slice(0, index), { ...row, data }],
    name: `a log with ${name} in its ${String(row.type)}`,
  }))
}

function withKey(value: unknown, key: string): unknown {
  if (Array.isArray(value)) return value.map((item) => withKey(item, key))
  if (!isObject(value)) return value
  const members = Object.entries(value).map(([name, member]) => [name, withKey(member, key)])
  return Object.fromEntries([...members, [key, { planted: true }]])
}
