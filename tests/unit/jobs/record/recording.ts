// Stores to record from, and a way to redact rows without one.

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { record } from '../../../../src/jobs/index.ts'
import { exactLine } from '../../../../src/jobs/record/exact-line.ts'
import { Redaction } from '../../../../src/jobs/record/redact.ts'
import { SpooledText, withSpool } from '../../../../src/jobs/record/spool.ts'
import { plantLog } from '../../../../src/logs/bytes/encode.ts'
import { scratch } from '../../../support/scratch.ts'
import { complete, header, turn } from '../gate/logs.ts'

export const CWD = '/home/dev/project'
export const UUID = '3f2b8c1e-9d4a-4e6f-8a7b-0c1d2e3f4a5b'

export const stored = (id: string, members = {}, rows: object[] = turn(), version = 4) => ({
  id,
  version,
  header: header(version, { id, cwd: CWD, ...members }),
  rows: complete(rows),
})
export const childOf = (parentSession: string, createdAt: number) => ({
  parentSession,
  createdAt,
  origin: 'subagent',
  delegationDepth: 1,
})

export async function store(logs: any[], compression: 'none' | 'zstd' = 'none') {
  const cwd = scratch()
  const paths = await Promise.all(logs.map((each) => plantLog(join(cwd, 'sessions'), each, compression)))
  const run = (options = {}) => record({ cwd, root: 'sessions', session: logs[0].id, scenario: 'out', ...options })
  const lines = (name: string) =>
    readFileSync(join(cwd, 'out', name), 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line))
  return { cwd, paths, run, lines }
}

/** The fixtures of logs that need not restore. */
export function fixturesOf(logs: { header: any; rows: any[] }[], keepText = false) {
  return withSpool(async (spool) => {
    const redaction = await Redaction.of(
      logs.map(({ header }) => header),
      keepText,
    )
    const sources = logs.map(({ header, rows }) => {
      const [body, learner] = [new SpooledText(spool), redaction.learnerFor(header)]
      for (const line of rows.map(exactLine)) {
        body.addLine(line)
        learner.onRow(JSON.parse(line))
      }
      learner.onEnd()
      return {
        header,
        body,
        torn: false,
        isWhole: true,
        addsTools: rows.some(({ type }) => type === 'developer/message'),
      }
    })
    const fixtures = []
    for (const [role, log] of sources.entries())
      fixtures.push(Buffer.concat([...(await redaction.rewrite(log, role, spool))]))
    return fixtures
  })
}

export const rowsIn = (bytes: Buffer): any[] =>
  String(bytes)
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line))

export async function redacted(rows: object[], { keepText = false, cwd = CWD, version = 0 } = {}): Promise<any[]> {
  const [fixture] = await fixturesOf([{ header: header(version, { id: `session-${UUID}`, cwd }), rows }], keepText)
  return rowsIn(fixture!).slice(1)
}

export const delta = (text: unknown, index = 0) => ({
  type: 'assistant/chunk',
  data: { turn: 1, step: 1, chunk: { type: 'text-delta', index, text } },
})

export const call = (input: string) => ({ type: 'tool/call', data: { callId: 'c', name: 'bash', arguments: input } })
