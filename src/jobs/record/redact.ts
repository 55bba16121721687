// Replaces the ids, paths, prompts and tool schemas of a session and its children with tokens. Message text stays.

import { itemsOf, membersOf } from '../../formats/kernel/json.ts'
import type { JsonObject } from '../../formats/kernel/model.ts'
import { requestHeaderOf, TOOLS_TOKEN } from '../gate/fixtures/materialize.ts'
import type { LoadedFixture } from '../gate/fixtures/read.ts'
import { type LogString, rewrite, stringsOf, textOf } from './strings.ts'
import { Tokens } from './tokens.ts'

const SYSTEM_TOKEN = '{{system}}'
const ID_NAME = /^(?:id|parentSession|blockedBy)$|(?:Id|Ids|_id)$/
/** An attachment's id is the digest of its content, and the same on any machine. */
const PORTABLE_IDS = new Set(['attachmentId'])
/** DSH derives these from a call's id, and checks that it did. */
const DERIVED_ID = /^((?:interrupted|forked)-tool-result-)(.+)(-\d+)$/s

const ID_KINDS: [kind: string, names: RegExp][] = [
  ['session', /^(?:parentSession|childId)$|[sS]essionIds?$/],
  ['message', /[mM]essageIds?$/],
  ['command', /[cC]ommandId$/],
  ['workflow', /^runId$/],
  ['rpc', /^rpcId$/],
  ['retry', /^retryId$/],
]

/** Changes the logs in place. The parent comes first. One value gets one token in all of them. */
export function redact(logs: readonly LoadedFixture[]): void {
  const tokens = new Tokens()
  const objects: JsonObject[] = []
  const cwds = logs.map(({ header }) => {
    tokens.addSession(String(header.id))
    return typeof header.cwd === 'string' ? tokens.addWorkingDirectory(header.cwd) : undefined
  })
  const strings = logs.flatMap(({ header, rows }, role) => {
    header.cwd = cwds[role]
    redactRequests(rows)
    return stringsOf([header, ...rows], (object) => objects.push(object))
  })

  const others = strings.filter((string) => !redactId(string, tokens))
  for (const string of others) if (string.name !== 'text') tokens.addPathsIn(textOf(string))
  const keys = new Set<string>()
  for (const object of objects) for (const key of Object.keys(object)) keys.add(key)
  for (const key of keys) tokens.addPathsIn(key)
  for (const string of others) rewrite(string, tokens.replacementsIn(textOf(string)))
  const renamed = new Map(
    [...keys].map((key) => [key, redactedKey(key, tokens)] as const).filter(([key, to]) => key !== to),
  )
  for (const object of objects) renameKeys(object, renamed)
}

function redactRequests(rows: readonly JsonObject[]): void {
  // A developer message adds tools by naming those of a request header.
  const needsNames = rows.some(({ type }) => type === 'developer/message')
  for (const row of rows) {
    const data = membersOf(row.data)
    if (row.type === 'system/message') itemsOf(membersOf(data.message).content).forEach(redactSystemBlock)
    if (row.type === 'session/title-llm-request' && data.system) data.system = SYSTEM_TOKEN
    const request = requestHeaderOf(row) ?? {}
    const names = itemsOf(request.tools).map((tool) => membersOf(tool).name)
    if (names.length > 0) request.tools = needsNames ? names : TOOLS_TOKEN
    if (request.system) request.system = SYSTEM_TOKEN
    if (request.messagePrefix) request.messagePrefix = itemsOf(request.messagePrefix).map(() => '{{messagePrefix}}')
  }
}

function redactSystemBlock(block: unknown): void {
  const members = membersOf(block)
  if (members.text) members.text = SYSTEM_TOKEN
}

/** Returns whether the string was an id. */
function redactId(string: LogString, tokens: Tokens): boolean {
  const id = textOf(string)
  if (id === '' || !ID_NAME.test(string.name) || PORTABLE_IDS.has(string.name)) return false
  const [, prefix, callId, suffix] = DERIVED_ID.exec(id) ?? []
  const text = callId ? `${prefix}${tokens.of(callId, 'id')}${suffix}` : tokens.of(id, kindOf(string))
  rewrite(string, [{ start: 0, end: id.length, text }])
  return true
}

function kindOf({ name, owner, rowType }: LogString): string {
  if (name === 'id' && 'role' in owner) return 'message'
  if (name === 'id' && rowType === 'approval/asked') return 'approval'
  return ID_KINDS.find(([, names]) => names.test(name))?.[0] ?? 'id'
}

/** A plugin may key its data by path or id. */
function redactedKey(key: string, tokens: Tokens): string {
  const holder = { key }
  rewrite({ slots: [{ holder, key: 'key' }] }, tokens.replacementsIn(key))
  return holder.key
}

/** The members keep their order. */
function renameKeys(object: JsonObject, renamed: ReadonlyMap<string, string>): void {
  if (!Object.keys(object).some((key) => renamed.has(key))) return
  const members = Object.entries(object)
  for (const [key] of members) delete object[key]
  for (const [key, value] of members)
    Object.defineProperty(object, renamed.get(key) ?? key, { value, enumerable: true })
}
