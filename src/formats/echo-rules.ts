// Which events of the released formats depend on which, so that the echo of a refusal can be told from a new fault.

import { FORMAT_CODES } from './codes.ts'
import type { CodeTable } from './kernel/codes.ts'
import type { EchoRules } from './kernel/echoes.ts'
import { RELATIONSHIP_CODES } from './log-rules/relationships/codes.ts'
import { SESSION_CODES } from './session-rules/codes.ts'
import { V4_CODES } from './v4/codes.ts'

/** A name may start or end with `*`, which stands for any text. */
function anyOf(...names: string[]): (name: string) => boolean {
  return (name) =>
    names.some((each) => {
      if (each.startsWith('*')) return name.endsWith(each.slice(1))
      return each.endsWith('*') ? name.startsWith(each.slice(0, -1)) : name === each
    })
}

const CODES: CodeTable = { ...FORMAT_CODES, ...RELATIONSHIP_CODES, ...SESSION_CODES, ...V4_CODES }

const needsCut = anyOf('session-log*', 'subagent/catalog')

const citesMessages = anyOf(
  'compact/summary',
  'compact/prune',
  'compaction/summary',
  'compaction/prune',
  'session/title*',
  'image/offload',
)

const holdsSeqs = anyOf(
  'sourceEventSeq',
  'sourceEventSeqs',
  'surfaceOp',
  'shadowedRange',
  'shadowedSeqs',
  'messageSeqs',
  'throughSeq',
  'headerSeq',
  'targets',
)

const CONTAINERS = ['data', 'message', 'source', 'content', 'chunk', 'header', 'config', 'error']
const PLACES = ['turn', 'step', 'retry', 'target', 'inserted', 'inherited']
const IDENTITIES = ['id', '*Id', 'kind', 'type', 'name', 'arguments', 'provider', 'plugin', 'policyKey', 'code']
const SURFACE_SPANS = ['surfaceOp', 'op', 'start', 'end', 'startSeq', 'endSeq']
const isComparedKey = anyOf(...CONTAINERS, ...PLACES, ...IDENTITIES, ...SURFACE_SPANS)

export const ECHO_RULES: EchoRules = {
  factsOf: (code) => CODES[code]?.echo ?? {},

  startsTurn: (type) => type === 'turn/start',
  startsStep: (type) => type === 'turn/start' || type === 'step/start',
  shapesTurn: anyOf('turn/*', 'step/*', 'compact/*', 'compaction/*', 'request/*', 'system/*', 'agent/*'),
  shapesStep: anyOf('tool/*', 'llm/*', 'assistant/*'),
  opensPair: anyOf('turn/start', 'step/start', 'llm/retry', 'tool/result'),
  hasNamespace: (type) => /[/:.]/.test(type),
  needsCut,
  dependencies: [
    { cause: anyOf('*/message', 'tool/result'), dependent: citesMessages },
    { cause: anyOf('request/header'), dependent: anyOf('llm/retry', 'developer/message') },
    { cause: anyOf('command/run'), dependent: anyOf('command/done') },
    { cause: anyOf('system/message'), dependent: anyOf('system/message') },
    { cause: anyOf('session/end-seed'), dependent: needsCut },
  ],

  isCompared: (keyPath) => isComparedKey(keyPath.findLast((key) => typeof key === 'string') ?? 'data'),
  movesMessages: ([key]) => key === 'surfaceOp',
  isInReference: (keyPath) => keyPath.some((key) => holdsSeqs(String(key))),
  isInPayloadReference: ([outer, key]) => outer === 'data' && holdsSeqs(String(key)),
}
