// The sessions that may lie beside an older parent, in each state that a store may hold them in.

import type { StoredLog } from '../../src/contract/adapter.ts'
import type { JsonObject } from '../../src/formats/kernel/model.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { encodeText } from '../../src/logs/bytes/encode.ts'
import { oldLog } from '../support/history.ts'
import type { KnownChild } from '../support/migrations.ts'
import { bytesOf, logPath, plant, plantBytes } from '../support/planting.ts'
import type { HeaderMembers } from '../support/released-logs.ts'
import type { Samples } from '../support/samples.ts'
import { emptyTurns, endOfSeed, type EventDraft, foreignEvent, fork, type Sample, turn } from '../support/stories.ts'

export interface Relative {
  log: StoredLog
  /** Present in a subagent's session. */
  child?: KnownChild & { parent: string }
  /** The provider is expected to refuse it. */
  isUnreadable?: boolean
  /** The bytes of its file, where those are not simply its rows. */
  bytes?: (context: CheckContext) => Promise<Buffer>
}

/** Whom the relatives are made for. */
export interface Kin {
  id: string
  cwd: string | undefined
  version: number
  /** Every format that the provider migrates. */
  versions: readonly number[]
  samples: Samples
}

export function descriptorOf(label: string): JsonObject {
  return { version: 3, provider: 'spawn', mode: 'continuable', label }
}

const described = (descriptor: JsonObject): EventDraft => ({ type: 'subagent/descriptor', data: descriptor })

interface ChildOptions {
  members?: HeaderMembers
  version?: number
  /** `null` for a child that has not written its own yet. */
  descriptor?: JsonObject | null
  /** What it copied from the session that it was forked from. */
  inherited?: Sample
  story?: Sample
}

export function child(kin: Kin, id: string, options: ChildOptions = {}): Relative {
  const { version = kin.version, descriptor = descriptorOf(`Task ${id}`), inherited, story = emptyTurns(2) } = options
  const members = { id, createdAt: 5, cwd: kin.cwd, parentSession: kin.id, delegationDepth: 1, ...options.members }
  const whole: Sample = (format) => [
    ...(inherited ? [...inherited(format), endOfSeed(format)] : []),
    ...(descriptor ? [described(descriptor)] : []),
    ...story(format),
  ]
  const header = { ...members, origin: 'subagent' }
  const log = kin.versions.includes(version) ? oldLog(version, whole, header) : kin.samples.currentLog(whole, header)
  const fact = { childId: id, childCreatedAt: members.createdAt, descriptorCount: descriptor ? 1 : 0, descriptor }
  return { log, child: { parent: members.parentSession, fact } }
}

function forkOf({ id, cwd, version }: Kin): Relative {
  return { log: oldLog(version, fork, { id: 'fork', cwd, parentSession: id }) }
}

/** DSH lists a child whose body it cannot read with an unknown mode, and does not find one whose header it cannot. */
function unreadable({ child, ...relative }: Relative, state: KnownChild['state'] = 'damaged'): Relative {
  const unread = child && { ...child, state, fact: { ...child.fact, descriptorCount: 0, descriptor: null } }
  return { ...relative, child: unread, isUnreadable: true }
}

function withGap(relative: Relative): Relative {
  return unreadable({ ...relative, log: { ...relative.log, rows: relative.log.rows.toSpliced(-3, 1) } })
}

function newer(relative: Relative, version: number): Relative {
  const log = { ...relative.log, version, header: { ...relative.log.header, version } }
  return unreadable({ ...relative, log }, 'hidden')
}

function followedBy(relative: Relative, tail: (context: CheckContext) => Promise<Buffer>): Relative {
  const bytes = async (context: CheckContext) =>
    Buffer.concat([await bytesOf(context, relative.log), await tail(context)])
  return { ...relative, bytes }
}

const current = ({ samples }: Kin): number => samples.header().version

export type Relatives = (kin: Kin) => Relative[]

export const SOUND_RELATIVES: Record<string, Relatives> = {
  child: (kin) => [child(kin, 'child'), child(kin, 'silent', { descriptor: null })],
  'children-in-other-projects': (kin) => [
    child(kin, 'elsewhere', { members: { cwd: '/elsewhere' } }),
    child(kin, 'nowhere', { members: { cwd: undefined } }),
  ],
  'children-in-other-formats': (kin) =>
    [...kin.versions, current(kin)].map((version) => child(kin, `v${version}`, { version })),
  // Their ids sort against their ages, and some are equally old.
  'many-children': (kin) =>
    Array.from({ length: 33 }, (_, n) => child(kin, `child-${n}`, { members: { createdAt: 100 - Math.floor(n / 2) } })),
  'forked-child': (kin) => [
    child(kin, 'forked', { inherited: () => [described(descriptorOf('Inherited')), ...turn(1)], story: () => turn(2) }),
  ],
  fork: (kin) => [forkOf(kin), child(kin, 'child-of-fork', { members: { parentSession: 'fork' } })],
  grandchild: (kin) => [
    child(kin, 'child'),
    child(kin, 'grandchild', { members: { parentSession: 'child', delegationDepth: 2 } }),
  ],
  'children-of-absent-parents': (kin) =>
    [`${kin.id}-2`, kin.id.slice(0, -1), `${kin.id.toUpperCase()} `].map((parentSession, n) =>
      child(kin, `orphan-${n}`, { members: { parentSession } }),
    ),
}

/** Each has a sound child on either side, by id and by age, since a loop may stop at the first that fails. */
function amongSound(make: (kin: Kin) => Relative): Relatives {
  return (kin) => [
    make(kin),
    child(kin, 'a-sibling', { members: { createdAt: 1 } }),
    child(kin, 'z-sibling', { members: { createdAt: 9 } }),
  ]
}

export const UNREADABLE_RELATIVES: Record<string, Relatives> = {
  'damaged-child': amongSound((kin) => withGap(child(kin, 'damaged'))),
  'damaged-current-child': amongSound((kin) => withGap(child(kin, 'damaged', { version: current(kin) }))),
  'unsupported-child': amongSound((kin) =>
    unreadable(child(kin, 'unsupported', { story: () => turn(1, foreignEvent({}, {})) })),
  ),
  'child-with-bad-descriptor': amongSound((kin) =>
    unreadable(child(kin, 'odd', { descriptor: { ...descriptorOf('Odd'), mode: 'sideways' } })),
  ),
  'newer-child': amongSound((kin) => newer(child(kin, 'newer', { version: current(kin) }), current(kin) + 1)),
  'damaged-fork': amongSound((kin) => withGap(forkOf(kin))),
}

const text = (content: string) => (context: CheckContext) => encodeText(content, context.compression)

/** Only a file can be in these states. */
export const BROKEN_FILES: Record<string, Relatives> = {
  'torn-child': amongSound((kin) =>
    followedBy(child(kin, 'torn'), async (context) => (await text('{"type":"turn/start"}\n')(context)).subarray(0, 12)),
  ),
  'garbled-child': amongSound((kin) =>
    unreadable(followedBy(child(kin, 'garbled'), text('garbled\n{"type":"turn/end"}\n'))),
  ),
  'child-without-header': amongSound((kin) =>
    unreadable({ ...child(kin, 'headless'), bytes: async () => Buffer.alloc(0) }, 'hidden'),
  ),
}

export async function plantRelative(context: CheckContext, { log, bytes }: Relative): Promise<void> {
  if (bytes) plantBytes(pathOf(context, log), await bytes(context))
  else await plant(context, log)
}

export function pathOf(context: CheckContext, { id, version, header }: StoredLog): string {
  return logPath(context, { id, version, cwd: header.cwd as string | undefined })
}

export function childrenOf(id: string, relatives: readonly Relative[]): KnownChild[] {
  return relatives.flatMap(({ child }) => (child?.parent === id ? [child] : []))
}
