// The session header, which has the same members in every release. Only the mark of a fork is stored in two ways.

import { isAbsolute } from 'node:path'
import { formatFault } from './codes.ts'
import { kernelFault } from './kernel/codes.ts'
import { raise } from './kernel/errors.ts'
import type { JsonObject, SessionHeader } from './kernel/model.ts'
import { formatKeyPath } from './kernel/wording.ts'
import type { Rule } from './payload-rules/rule.ts'
import { boolean, count, mustBe, oneOf, string } from './payload-rules/scalars.ts'
import { compile, type Shape } from './payload-rules/shapes.ts'
import { LAST_WITH_SEED_LENGTH } from './targets.ts'

export interface HeaderFormat {
  version: number
  /** The values of `origin`. Defaults to `subagent` alone. */
  origins?: readonly string[]
}

const WRITTEN_ORDER = [
  'type',
  'version',
  'id',
  'createdAt',
  'cwd',
  'parentSession',
  'seedLength',
  'isSeeded',
  'origin',
  'delegationDepth',
  'agentPreset',
]

const LOGICAL_ORDER = WRITTEN_ORDER.filter((key) => key !== 'type' && key !== 'seedLength')

export class HeaderCodec {
  private readonly version: number
  private readonly logical: Rule
  private readonly physical: Rule

  constructor({ version, origins = ['subagent'] }: HeaderFormat) {
    const common: Shape = {
      version: (value) => (Object.is(value, version) ? undefined : mustBe(String(version), value)),
      id: string,
      createdAt: count,
      delegationDepth: count,
      'cwd?': string,
      'parentSession?': string,
      'origin?': oneOf(...origins),
      'agentPreset?': string,
    }
    const fork: Shape = version > LAST_WITH_SEED_LENGTH ? { isSeeded: boolean } : { 'seedLength?': count }
    this.version = version
    this.logical = compile({ ...common, isSeeded: boolean })
    this.physical = compile({ type: oneOf('session'), ...common, ...fork })
  }

  /** Throws unless this is a logical header of the version. */
  assert(header: SessionHeader): void {
    this.check(this.logical, header)
  }

  decode(physical: unknown): SessionHeader {
    this.check(this.physical, physical)
    const members = physical as JsonObject
    const header: JsonObject = {}
    for (const key of LOGICAL_ORDER) {
      const value = key === 'isSeeded' ? (members.isSeeded ?? members.seedLength !== undefined) : members[key]
      if (value !== undefined) header[key] = value
    }
    return Object.freeze(header) as unknown as SessionHeader
  }

  encode(header: SessionHeader, inheritedEventCount: number): JsonObject {
    this.assert(header)
    if (count(inheritedEventCount, 0) || (!header.isSeeded && inheritedEventCount > 0)) {
      const expected = header.isSeeded ? 'a whole number from 0' : '0 in a log that is not seeded'
      raise(kernelFault('invalid-header', `the inherited event count must be ${expected}`), this.layer)
    }
    const { isSeeded, ...members } = header
    const fork = this.version > LAST_WITH_SEED_LENGTH ? { isSeeded } : isSeeded && { seedLength: inheritedEventCount }
    return inWrittenOrder({ type: 'session', ...members, ...fork })
  }

  private get layer(): { stage: string } {
    return { stage: `v${this.version}` }
  }

  private check(rule: Rule, header: unknown): void {
    const first = rule(header, 0)?.[0]
    if (first) {
      const subject = first.keyPath.length > 0 ? `the header's ${formatKeyPath(first.keyPath)}` : 'the header'
      raise(kernelFault('invalid-header', `${subject} ${first.problem}`, first.keyPath), this.layer)
    }
    const { cwd } = header as SessionHeader
    if (cwd !== undefined && !isAbsolute(cwd)) {
      raise(formatFault('cwd-not-absolute', "the header's cwd is not an absolute path here", ['cwd']), this.layer)
    }
  }
}

function inWrittenOrder(members: JsonObject): JsonObject {
  const ordered: JsonObject = {}
  for (const key of WRITTEN_ORDER) if (members[key] !== undefined) ordered[key] = members[key]
  return ordered
}
