// DSH's v1-to-v2 edge imports this class from a release of dsh-llm that is not published. It is written apart from
// our own accumulator, so that the differential tests compare two implementations.
import { deepFreeze, snapshotJsonValue } from '@deepseek-ai/dsh-util-values'

const packedTypes = new Map([
  ['text-delta', 'text-chunks'],
  ['reasoning-delta', 'reasoning-chunks'],
  ['tool-call-delta', 'tool-call-chunks'],
])
const rawTypes = new Set(['block-start', 'block-end', 'usage', 'finish'])

function demand(condition, what) {
  if (!condition) throw new TypeError(`Assistant stream needs ${what}`)
}

export class AssistantStreamAccumulator {
  #records = []
  #lastTime = 0

  push({ time, chunk: given }) {
    demand(Number.isSafeInteger(time), 'a safe-integer time')
    const chunk = snapshotJsonValue(given)
    demand(chunk !== undefined && chunk !== null, 'a lossless chunk')
    if (packedTypes.has(chunk.type)) this.#pushDelta(time, chunk)
    else if (rawTypes.has(chunk.type)) this.#records.push({ type: 'chunk', time, chunk })
    else throw new Error('Assistant stream has a chunk of an unknown type')
    this.#lastTime = time
    return deepFreeze({ time, chunk })
  }

  snapshot() {
    const copy = (value) => (Array.isArray(value) ? [...value] : value)
    const copied = (record) => Object.fromEntries(Object.entries(record).map(([key, value]) => [key, copy(value)]))
    return deepFreeze(this.#records.map(copied))
  }

  #pushDelta(time, chunk) {
    const { index } = chunk
    const type = packedTypes.get(chunk.type)
    const isCall = type === 'tool-call-chunks'
    const call = isCall ? { id: chunk.id, ...('name' in chunk && { name: chunk.name }) } : {}
    const [list, fragment] = isCall ? ['args', chunk.argumentsDelta] : ['texts', chunk.text]
    demand(Number.isSafeInteger(index) && index >= 0, 'a block index')
    demand(
      [fragment, ...Object.values(call)].every((value) => typeof value === 'string'),
      'string fragments, ids and names',
    )
    if (call.id === '' || call.name === '') {
      this.#records.push({ type: 'chunk', time, chunk })
      return
    }
    const last = this.#records.at(-1)
    const gap = time - this.#lastTime
    const continues = last?.type === type && last.index === index && last.id === call.id && last.name === call.name
    if (continues && Number.isSafeInteger(gap)) {
      last.dt.push(gap)
      last[list].push(fragment)
    } else this.#records.push({ type, time0: time, index, dt: [], ...call, [list]: [fragment] })
  }
}
