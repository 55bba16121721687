// Tool calls that a program dispatches from within another call: a tree under one root, each started and settled once.

import type { JsonObject } from '../../kernel/model.ts'
import type { Fault } from '../../kernel/refusal.ts'
import { identify } from '../../kernel/wording.ts'
import { invalidMember } from '../../payload-rules/faults.ts'
import { relationshipFault as fault } from './codes.ts'
import { Latch } from './latch.ts'
import type { Strictness } from './strictness.ts'

const ID_KEYS = ['subCallId', 'rootCallId', 'parentCallId'] as const
const REPEATED_KEYS = ['rootCallId', 'parentCallId', 'name', 'arguments'] as const

export class Dispatches {
  readonly latch = new Latch()
  private readonly strictness: Strictness
  private readonly roots = new Map<unknown, unknown>()
  private readonly unsettled = new Map<unknown, JsonObject>()

  constructor(strictness: Strictness) {
    this.strictness = strictness
  }

  start(data: JsonObject): Fault | undefined {
    const found = this.checkPlace(data) ?? this.checkIsNew(data.subCallId)
    this.roots.set(data.subCallId, data.rootCallId)
    this.unsettled.set(data.subCallId, data)
    return this.latch.pass(found)
  }

  settle(data: JsonObject): Fault | undefined {
    const found = this.checkAgainstStart(data) ?? this.checkPlace(data)
    this.unsettled.delete(data.subCallId)
    return this.latch.pass(found)
  }

  private checkPlace(data: JsonObject): Fault | undefined {
    const key = ID_KEYS.find((name) => !this.strictness.isId(data[name]))
    if (key) return invalidMember(['data', key], 'a non-empty string', data[key])
    const { rootCallId: root, parentCallId: parent } = data
    if (parent === root || this.roots.get(parent) === root) return undefined
    const message = `${identify('call', parent)} was not dispatched under ${identify('root call', root)}`
    return fault('dispatch-outside-root', message, ['data', 'parentCallId'])
  }

  private checkIsNew(id: unknown): Fault | undefined {
    if (!this.roots.has(id)) return undefined
    return fault('dispatch-repeated', `${identify('dispatch', id)} has started before`, ['data', 'subCallId'])
  }

  private checkAgainstStart(data: JsonObject): Fault | undefined {
    const { sameValue, sameJson } = this.strictness
    const id = data.subCallId
    const start = this.unsettled.get(id)
    if (!start) return fault('dispatch-unstarted', `${identify('dispatch', id)} is not running`, ['data', 'subCallId'])
    const key = REPEATED_KEYS.find((name) => !(name === 'arguments' ? sameJson : sameValue)(start[name], data[name]))
    return key && fault('dispatch-mismatch', `${identify('dispatch', id)} started with another "${key}"`, ['data', key])
  }
}
