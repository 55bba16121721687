// What there is to say about a finding, as labelled fields that each reporter lays out in its own way.

import { formatKeyPath } from '../../formats/kernel/wording.ts'
import { HARMS } from '../harm.ts'
import type { Details, Finding, Result } from '../model.ts'
import { describeRule } from '../rule-text.ts'
import { formatLocation, plural, printable, printableLines } from './text.ts'

export interface Field {
  label: string
  text: string
}

export const LABEL_WIDTH = 10
const STEPS_AROUND_FAULT = 6

export function fieldsOf(finding: Finding, result: Result, session = describeConversation(result.details)): Field[] {
  const { seq, eventType, keyPath, intact, steps } = finding
  const fields = {
    session,
    at: formatLocation(finding),
    event: [eventType, seq === undefined ? undefined : `seq ${seq}`].filter(Boolean).join(', '),
    key: keyPath && formatKeyPath(keyPath),
    plugin: finding.plugin,
    after: finding.after,
    expected: finding.expected,
    observed: finding.observed,
    steps: steps && describeSteps(steps),
    data: intact === undefined ? undefined : intact ? 'intact' : 'not known to be intact; keep a copy',
    harm: finding.harm && HARMS[finding.harm],
    rule: finding.rule && describeRule(finding.rule),
    code: finding.code,
    hint: finding.hint,
    repair: describeRepair(result),
  }
  return Object.entries(fields).flatMap(([label, text]) => (text ? [{ label, text }] : []))
}

function describeRepair(result: Result): string | undefined {
  const { repairable, outcome, needsDecision } = result.details
  if (repairable) return 'brings this session back'
  if (outcome !== 'not-repairable') return undefined
  if (needsNewerDsh(result)) return 'is not the answer: it needs a newer DSH'
  return needsDecision ? 'needs your decision' : 'cannot do it'
}

export function needsNewerDsh({ findings }: Result): boolean {
  return findings.some(({ code }) => code === 'newer-format')
}

/** Which conversation a stored session is, in words that its owner knows. */
export function describeConversation({ conversation = {} }: Details): string {
  const { title, started, folder, turns } = conversation
  const date = started?.replace(/T(\d+:\d+).*/, ' $1 UTC')
  const words = [title && `"${title}"`, date, folder, turns !== undefined && plural(turns, 'turn')]
  return printable(words.filter(Boolean).join(', '))
}

/** Gives a result's conversation the first time that it is asked, and after that nothing. */
export type Introduce = (result: Result) => string

export function createIntroducer(): Introduce {
  const known = new Set<Result>()
  return (result) => {
    if (known.has(result)) return ''
    known.add(result)
    return describeConversation(result.details)
  }
}

/** The range of steps that matters most: those near the injected fault, or else the last ones. */
export function stepsInFocus(steps: NonNullable<Finding['steps']>): { from: number; to: number } {
  const faulted = steps.findIndex(({ fault }) => fault !== undefined)
  const centre = faulted === -1 ? steps.length : faulted
  return { from: Math.max(0, centre - STEPS_AROUND_FAULT), to: centre + STEPS_AROUND_FAULT + 1 }
}

function describeSteps(steps: NonNullable<Finding['steps']>): string {
  const { from, to } = stepsInFocus(steps)
  const shown = steps
    .slice(from, to)
    .map(({ operation, path, fault }) => `${operation} ${path}${fault ? `  <- ${fault}` : ''}`)
  const earlier = from > 0 ? [`(${from} earlier)`] : []
  const later = to < steps.length ? [`(${steps.length - to} later)`] : []
  return [...earlier, ...shown, ...later].join('\n')
}

/** One line, the same for the failures of one cause. */
export function describeCause({ harm, cause, message }: Finding): string {
  return printable([harm && HARMS[harm], cause ?? message].filter(Boolean).join(': '))
}

/** A finding as plain lines, safe to print. */
export function describeFinding(finding: Finding, result: Result, session?: string): string {
  const fields = fieldsOf(finding, result, session).flatMap(({ label, text }) =>
    printableLines(text).map((line, index) => `  ${(index === 0 ? label : '').padEnd(LABEL_WIDTH)}${line}`),
  )
  return [...printableLines(finding.message), ...fields].join('\n')
}

/** Why a result did not simply pass: the text of a failed or skipped test. */
export function describeResult(result: Result): string {
  const { status, findings, details } = result
  if (status === 'expected') {
    const warnings = findings.filter(({ code }) => code === 'baseline-not-pinned')
    const reason = printableLines(`Expected to fail: ${details.expectedBecause}`)
    return [...reason, ...warnings.map((warning) => describeFinding(warning, result))].join('\n')
  }
  if (status === 'skipped') return printableLines(skipReason(result)).join('\n')
  return findings
    .filter(({ severity }) => severity !== 'note')
    .map((finding, index) => describeFinding(finding, result, index > 0 ? '' : undefined))
    .join('\n\n')
}

export function skipReason({ details, findings }: Result): string {
  return [details.why, findings[0]?.message].filter(Boolean).join(': ') || 'skipped'
}
