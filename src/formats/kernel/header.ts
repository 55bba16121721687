// What the kernel asks of a header, and of a restored log, in any format.

import { kernelFault } from './codes.ts'
import { CATALOG, raise } from './errors.ts'
import { isCount, isObject, membersOf, snapshotJson } from './json.ts'
import type { Artifact, JsonObject, SessionHeader } from './model.ts'
import type { Origin } from './refusal.ts'
import { describeKind } from './wording.ts'

/** The one member that is read before a codec is chosen. */
export function versionOf(header: unknown, origin?: Origin): number {
  const { version } = membersOf(header)
  if (isCount(version)) return version
  const fault = isObject(header)
    ? kernelFault(
        'invalid-header',
        `the header's version must be a whole number from 0, but is ${describeKind(version)}`,
        ['version'],
      )
    : kernelFault('invalid-header', `the header must be an object, but is ${describeKind(header)}`)
  return raise(fault, CATALOG, origin)
}

function invalidLogicalMember({ version, id, createdAt, isSeeded, delegationDepth }: JsonObject): string | undefined {
  if (!isCount(version)) return 'version'
  if (typeof id !== 'string') return 'id'
  if (!isCount(createdAt)) return 'createdAt'
  if (typeof isSeeded !== 'boolean') return 'isSeeded'
  return isCount(delegationDepth) ? undefined : 'delegationDepth'
}

/** A frozen copy of a logical header. `source` says who gave it. Members that only a format knows pass unchecked. */
export function snapshotHeader(header: unknown, source: string, origin?: Origin): SessionHeader {
  const copy = snapshotJson(header)
  const key = invalidLogicalMember(membersOf(copy))
  if (key === undefined) return copy as SessionHeader
  const problem = isObject(copy) ? `has no valid ${key}` : 'is not an object of lossless JSON'
  return raise(kernelFault('invalid-header', `the header from ${source} ${problem}`), CATALOG, origin)
}

/** Refuses a header that a part of the catalog returned in another version than it had to. */
export function expectVersion(header: unknown, version: number, source: string, origin?: Origin): void {
  const returned = versionOf(header, origin)
  if (returned === version) return
  raise(kernelFault('broken-contract', `the header from ${source} is v${returned}, not v${version}`), CATALOG, origin)
}

/** Refuses what a restorer or a whole catalog returned in place of a restored log. */
export function expectArtifact(artifact: Artifact, source: string): Artifact {
  const { header, events } = membersOf(artifact)
  if (isObject(header) && Array.isArray(events)) return artifact
  return raise(kernelFault('broken-contract', `${source} returned no artifact with a header and events`))
}
