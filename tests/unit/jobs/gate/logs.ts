// Small projected fixtures, and a way to gate a folder of them.

import { gate } from '../../../../src/jobs/gate/gate.ts'
import type { GateOptions } from '../../../../src/jobs/gate/options.ts'
import { toLines } from '../../../../src/logs/bytes/encode.ts'
import type { Report } from '../../../../src/report/model.ts'
import { scratch } from '../../../support/scratch.ts'

export function header(version = 0, members = {}) {
  const seeded = version >= 2 ? { isSeeded: false } : {}
  return {
    type: 'session',
    version,
    id: '{{session:1}}',
    createdAt: 1,
    cwd: '{{cwd}}',
    ...seeded,
    delegationDepth: 0,
    ...members,
  }
}

export const turn = (number = 1, ...body: object[]) => [
  { type: 'turn/start', data: { turn: number } },
  ...body,
  { type: 'turn/end', data: { turn: number, reason: { kind: 'completed' } } },
]

export const step = (...body: object[]) => [
  { type: 'step/start', data: { turn: 1, step: 1 } },
  ...body,
  { type: 'step/end', data: { turn: 1, step: 1 } },
]

export const userMessage = (text: string, id = 'question') => ({
  type: 'user/message',
  data: { id, role: 'user', content: [{ type: 'text', text }], source: { kind: 'user' } },
  surfaceOp: 'append',
})

export const request = (members: object, reason = 'initial') => ({
  type: 'request/header',
  data: { header: { config: { provider: 'p', model: 'm' }, ...members }, reason },
})

export const textChunks = (...texts: string[]) => ({
  type: 'text-chunks',
  data: { turn: 1, step: 1, index: 0, dt: texts.slice(1).map(() => 1), texts },
})

export const log = (version = 0, rows: object[] = turn(), members = {}) => toLines([header(version, members), ...rows])

/** With the envelopes that a provider stores. It cannot number packed rows. */
export const complete = (rows: object[]) => rows.map((row, seq) => ({ ...row, seq, time: 1000 + seq }))

/** Refused as unsupported at line 3. */
export const unsupported = log(0, turn(1, { type: 'acme/unheard-of', data: {} }))

type Files = Parameters<typeof scratch>[0]
type Options = GateOptions & { settings?: NonNullable<GateOptions['config']>['gate'] }

export function gateIn(cwd: string, { settings, ...options }: Options = {}) {
  return gate({ cwd, jobs: 1, ...(settings && { config: { dir: cwd, gate: settings } }), ...options })
}

export const gateFiles = (files: Files, options?: Options) => gateIn(scratch(files), options)

/** Each result's status, followed by the codes of its findings. */
export function outline({ results }: Report) {
  return Object.fromEntries(
    results.map(({ id, status, findings }) => [id, [status, ...findings.map(({ code }) => code)].join(' ')]),
  )
}

export const cannotRun = (message: RegExp) => ({
  name: 'CannotRunError',
  message: { asymmetricMatch: (text: string) => message.test(text) },
})
