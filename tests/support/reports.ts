import { createReport, type Finding, type Report, type Result, type Status } from '../../src/report/model.ts'
import type { View } from '../../src/report/reporters/reporter.ts'

export const view: View = { colour: false, verbose: false, launcher: ['dsh-conformance'], baseDir: process.cwd() }

/** Markup, shell syntax, terminal escapes, a direction override and what XML cannot hold. */
export const HOSTILE = `</script><img src=x onerror="window.hacked=1">]]>&amp;'\`\`\`$(x)|\u001b[31m\u0007\0\r\u202e\ud800\uffff`

export function passed(id: string, details: Result['details'] = {}): Result {
  return { id, status: 'passed', findings: [], details }
}

export function failed(id: string, finding: Partial<Finding> = {}, details: Result['details'] = {}): Result {
  const error = { severity: 'error', code: 'rule-broken', message: 'A rule is broken.', ...finding } as const
  return { id, status: 'failed', findings: [error], details }
}

export function skipped(id: string, why: Result['details']['why'], details: Result['details'] = {}): Result {
  const note = { severity: 'note', code: 'skipped', message: 'it lacks something' } as const
  return { id, status: 'skipped', findings: [note], details: { why, ...details } }
}

/** A fixture that the gate refused. */
export function refused(id: string, finding: Partial<Finding> = {}, details: Result['details'] = {}): Result {
  const place = { code: 'unknown-event-type', file: id, line: 3, ...finding }
  return failed(id, place, { verdict: 'unsupported', sourceVersion: 2, ...details })
}

export function reportOf(command: string, results: Result[], more = {}) {
  return { ...createReport(command, { name: 'acme', formatVersion: 4 }, results), ...more }
}

/** Hostile text in every member that a reporter shows. */
export function hostileReport() {
  const texts = Object.fromEntries(
    ['code', 'message', 'hint', 'file', 'eventType', 'plugin', 'after', 'expected', 'observed'].map((key) => [
      key,
      HOSTILE,
    ]),
  )
  const finding = { ...texts, keyPath: [HOSTILE], steps: [{ operation: HOSTILE, path: HOSTILE, fault: HOSTILE }] }
  const details = { rules: [HOSTILE], cuts: [{ from: 0, to: 9, outcome: HOSTILE, failed: true }], [HOSTILE]: HOSTILE }
  const results: Result[] = [
    { ...failed(`a/${HOSTILE}`, finding, details), title: HOSTILE },
    failed(`${HOSTILE}/b`, finding),
    failed('::error::c', { message: '::stop-commands::x\n::error::y ##[error]z' }),
    skipped(`d/${HOSTILE}`, 'needs-hook', { hooks: [HOSTILE] }),
    { ...failed('e'), status: 'expected', details: { expectedBecause: HOSTILE } },
    passed('f'),
  ]
  return reportOf('run', results, { subject: { name: HOSTILE, description: HOSTILE }, args: ['run', HOSTILE] })
}

const HEADER = '{"type":"session","version":0,"id":"s","createdAt":1,"delegationDepth":0}\n'

/** The text of a fixture for each verdict. */
export const LOGS = {
  restored: HEADER,
  unsupported: `${HEADER}{"type":"acme/unheard-of","seq":0,"time":1,"data":{}}\n`,
  malformed: `${HEADER}{"type":\n`,
}

export const withStatus = ({ results }: Report, status: Status) => results.filter((result) => result.status === status)

export const idsWith = (report: Report, status: Status) => withStatus(report, status).map(({ id }) => id)
