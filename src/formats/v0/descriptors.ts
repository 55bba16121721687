// The payload of `subagent/descriptor`, which has versions of its own.

import { isCount, membersOf } from '../kernel/json.ts'
import { flaw, type Rule } from '../payload-rules/rule.ts'
import { anything, count, name, string } from '../payload-rules/scalars.ts'
import { agree, ALSO, compile, list, open, type Shape, variants } from '../payload-rules/shapes.ts'

/** The rule of each accepted version. */
export type Descriptors = ReadonlyMap<unknown, Rule>

const common: Shape = { version: anything, provider: name }
const oneShot: Shape = { ...common, 'label?': string }

function continuable(text: Rule): Shape {
  return {
    ...common,
    label: text,
    'agentProvider?': text,
    'agentModel?': text,
    'persona?': text,
    'toolFilter?': {
      'allow?': list(text),
      'deny?': list(text),
      [ALSO]: [agree('allow', 'or deny must be given', ({ allow, deny }) => allow !== undefined || deny !== undefined)],
    },
  }
}

const version3 = variants('mode', {
  'one-shot': oneShot,
  continuable: {
    ...continuable(name),
    'agentReasoningEffort?': name,
    [ALSO]: [
      agree(
        'agentProvider',
        'and agentModel must be given together',
        ({ agentProvider, agentModel }) => (agentProvider === undefined) === (agentModel === undefined),
      ),
    ],
  },
})

export const RELEASED_DESCRIPTORS: Descriptors = new Map([[3, version3]])

/** Later releases accept the versions that early ones wrote. */
export const LATEST_DESCRIPTORS: Descriptors = new Map([
  [1, compile(continuable(string))],
  [2, variants('mode', { 'one-shot': oneShot, continuable: continuable(string) })],
  [3, version3],
])

const refuseVersion: Rule = (data) =>
  flaw(
    'descriptor-version',
    `is ${membersOf(data).version as number}, a descriptor version that is not accepted`,
    'version',
  )

/** `otherVersion` judges a descriptor whose version is a number that is not accepted. */
export function descriptorRule(descriptors: Descriptors, otherVersion = refuseVersion): Rule {
  const noVersion = open({ version: count })
  return (data, seq) => {
    const { version } = membersOf(data)
    return (descriptors.get(version) ?? (isCount(version) ? otherVersion : noVersion))(data, seq)
  }
}
