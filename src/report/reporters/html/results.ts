// The list of results: each one a row that opens onto its findings, its I/O steps and its strip of cuts.

import { type Details, type Finding, type Report, type Result, STATUSES } from '../../model.ts'
import { isError } from '../../results.ts'
import type { View } from '../reporter.ts'
import { rerunCommand } from '../rerun.ts'
import { fieldsOf, skipReason, stepsInFocus } from '../result-text.ts'
import { count, plural } from '../text.ts'
import { type Content, type Markup, markup } from './markup.ts'
import { PAGE_SIZE } from './script.ts'

const OPEN_AT_FIRST = 3
const SHOWN_ELSEWHERE = new Set(['cuts', 'changes', 'expectedBecause', 'why'])

export function resultsSection(report: Report, view: View): Markup {
  const filters = STATUSES.filter((status) => report.summary[status] > 0).map(
    (status) => markup`<label class="chip ${status}"><input type="checkbox" value="${status}" checked>
      ${status} <b>${count(report.summary[status])}</b></label>`,
  )
  const rows = report.results
    .toSorted((a, b) => urgency(a) - urgency(b))
    .map((result, index) => row(result, index, report, view))
  return markup`<section aria-labelledby="results-title">
    <h2 id="results-title">Results</h2>
    <div class="controls" role="search">
      <input id="search" type="search" placeholder="Search ids, codes and messages (press /)" aria-label="Search results">
      ${filters}
      <output id="matches" aria-live="polite"></output>
    </div>
    <div id="results">${rows}</div>
    <button id="more" type="button" hidden>Show more</button>
  </section>`
}

function urgency({ status, findings }: Result): number {
  if (status === 'passed' && findings.some(({ severity }) => severity === 'warning')) return 1
  return { failed: 0, expected: 2, passed: 3, skipped: 4 }[status]
}

function row(result: Result, index: number, report: Report, view: View): Markup {
  const { id, status, findings, details } = result
  const isOpen = status === 'failed' && index < OPEN_AT_FIRST
  const rerun = status === 'failed' && rerunCommand(report, id, view.launcher)
  return markup`<details data-status="${status}"${isOpen && ' open'}${index >= PAGE_SIZE && ' hidden'}>
    <summary><span class="tag ${status}">${status}</span> <code>${id}</code> <span class="gist">${gist(result)}</span></summary>
    <div class="body">
      ${findings.map((finding) => findingCard(finding, result))}
      ${details.cuts && cutStrip(details.cuts)}
      ${definitions([...facts(result), ...(rerun ? [{ label: 'rerun', text: markup`<kbd>${rerun}</kbd>` }] : [])])}
    </div>
  </details>`
}

function gist(result: Result): string | undefined {
  const { status, title, findings, details } = result
  if (status === 'skipped') return details.why ? skipReason(result) : (title ?? skipReason(result))
  if (status === 'expected') return details.expectedBecause
  const finding = findings.find(isError) ?? findings.find(({ severity }) => severity === 'warning')
  return finding?.message ?? title ?? details.state ?? details.verdict
}

function facts({ title, details }: Result): { label: string; text: Content }[] {
  const spell = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value))
  return Object.entries({ title, ...details })
    .filter(([label, value]) => value !== undefined && !SHOWN_ELSEWHERE.has(label))
    .map(([label, value]) => ({ label, text: [value].flat().map(spell).join(', ') }))
    .filter(({ text }) => text !== '')
}

function findingCard({ steps, ...finding }: Finding, result: Result): Markup {
  return markup`<div class="finding ${finding.severity}">
    <p><b>${finding.severity}</b> ${finding.message}</p>
    ${definitions([...fieldsOf(finding, result), ...(steps?.length ? [{ label: 'steps', text: stepList(steps) }] : [])])}
  </div>`
}

function definitions(fields: readonly { label: string; text: Content }[]): Markup {
  return markup`<dl>${fields.map(({ label, text }) => markup`<dt>${label} </dt><dd class="${(label === 'hint' || label === 'title') && 'prose'}">${text} </dd>`)}</dl>`
}

function stepList(steps: NonNullable<Finding['steps']>): Markup {
  const items = steps.map(({ operation, path, fault }) =>
    fault === undefined
      ? markup`<li><b>${operation}</b> ${path} </li>`
      : markup`<li class="fault"><b>${operation}</b> ${path} <mark>${fault}</mark></li>`,
  )
  const { from } = stepsInFocus(steps)
  const earlier = markup`<details><summary>${plural(from, 'earlier step')}</summary><ol class="steps">${items.slice(0, from)}</ol></details>`
  return markup`${from > 0 && earlier}<ol class="steps" start="${from + 1}">${items.slice(from)}</ol>`
}

/** Each range is as wide as its bytes. Neighbours alternate in shade, and a failed one is red. */
function cutStrip(cuts: NonNullable<Details['cuts']>): Markup {
  const width = ({ from, to }: (typeof cuts)[number]) => to - from + 1
  const bytes = ({ from, to }: (typeof cuts)[number]) => (from === to ? count(from) : `${count(from)} to ${count(to)}`)
  const total = cuts.reduce((sum, cut) => sum + width(cut), 0)
  const failed = cuts.reduce((sum, cut) => sum + (cut.failed ? width(cut) : 0), 0)
  const caption = `${plural(total, 'cut')}, ${failed === 0 ? 'none' : count(failed)} failed`
  const ranges = cuts.map(
    (cut) =>
      markup`<i class="${cut.failed && 'failed'}" style="flex-grow:${width(cut)}" title="${bytes(cut)}: ${cut.outcome}"></i>`,
  )
  const legend = cuts.map(
    (cut) => markup`<li class="${cut.failed && 'failed'}"><b>${bytes(cut)}:</b> ${cut.outcome} </li>`,
  )
  return markup`<figure>
    <figcaption>Outcome at each cut byte: ${caption}</figcaption>
    <div class="strip" role="img" aria-label="${caption}">${ranges}</div>
    <ul class="legend">${legend}</ul>
  </figure>`
}
