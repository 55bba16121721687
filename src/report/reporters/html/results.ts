// The list of results: each one a row that opens onto its findings, its I/O steps and its strip of cuts.

import { gzipSync } from 'node:zlib'
import { type Details, type Finding, type Report, type Result, STATUSES } from '../../model.ts'
import { isError } from '../../results.ts'
import type { View } from '../reporter.ts'
import { rerunCommand } from '../rerun.ts'
import { describeConversation, type Field, fieldsOf, skipReason, stepsInFocus } from '../result-text.ts'
import { count, plural, printable } from '../text.ts'
import { factsOf } from './facts.ts'
import type { Groups } from './groups.ts'
import { type Content, Markup, markup } from './markup.ts'
import { PAGE_SIZE } from './script.ts'

const OPEN_AT_FIRST = 3
/** The first batch of rows is plain HTML. The others are compressed, since rows repeat each other. */
const ROWS_IN_A_BATCH = 2000
/** Advice has common words, which would match most rows. */
const UNSEARCHED = new Set(['hint', 'data'])
const PROSE = new Set(['hint', 'title', 'expected because', 'link'])

interface Page {
  report: Report
  view: View
  groups: Groups
  /** The folders with which every id begins. */
  prefix: string
}

/** What the script knows of a row. */
type RowKeys = Record<'id' | 'status' | 'groups' | 'text', string>

export function resultsSection(report: Report, view: View, groups: Groups): Markup {
  const filters = STATUSES.filter((status) => report.summary[status] > 0).map(
    (
      status,
    ) => markup`<label class="chip ${status}"><input type="checkbox" value="${status}" autocomplete="off" checked>
      ${status} <b>${count(report.summary[status])}</b></label>`,
  )
  const page = { report, view, groups, prefix: commonFolders(report.results) }
  const results = report.results.toSorted((a, b) => urgency(a) - urgency(b))
  const rows = results.slice(0, ROWS_IN_A_BATCH).map((result, index) => {
    const { keys, content } = row(result, page)
    const isOpen = result.status === 'failed' && index < OPEN_AT_FIRST
    return markup`<details data-id="${keys.id}" data-status="${keys.status}" data-groups="${keys.groups}" data-text="${keys.text}"${isOpen && ' open'}${index >= PAGE_SIZE && ' hidden'}>${content}</details>`
  })
  const packed: Markup[] = []
  for (let from = ROWS_IN_A_BATCH; from < results.length; from += ROWS_IN_A_BATCH) {
    packed.push(packedRows(results.slice(from, from + ROWS_IN_A_BATCH), page))
  }
  return markup`<section aria-labelledby="results-title">
    <h2 id="results-title">Results${page.prefix && markup` <small>in <code>${page.prefix}</code></small>`}</h2>
    <div class="controls" role="search">
      <input id="search" type="search" autocomplete="off" placeholder="Search ids, codes and messages (press /)" aria-label="Search results">
      ${filters}
      <output id="matches" aria-live="polite"></output>
      <button id="group" type="button" title="Show all results" hidden><span></span> ✕</button>
    </div>
    <div id="results">${rows}</div>
    <button id="more" type="button" hidden>Show more</button>
    ${packed.length > 0 && markup`<noscript>Allow scripts to see the results after the first ${count(ROWS_IN_A_BATCH)}.</noscript>`}
    ${packed}
  </section>`
}

/** An address that opens the result. */
export function linkTo({ id }: Result, label: string): Markup {
  return markup`<a href="#${new URLSearchParams({ result: shownId(id) }).toString()}">${label}</a>`
}

export function copyable(command: string): Markup {
  return markup`<kbd>${command}</kbd> <button type="button" class="copy">Copy</button>`
}

function shownId(id: string): string {
  return printable(id).trimEnd()
}

function packedRows(results: readonly Result[], page: Page): Markup {
  const rows = results.map((result) => {
    const { keys, content } = row(result, page)
    return { ...keys, html: markup`<details data-status="${keys.status}">${content}</details>`.source }
  })
  const bytes = new Markup(gzipSync(JSON.stringify(rows)).toString('base64'))
  return markup`<script class="packed" type="application/gzip">${bytes}</script>`
}

function commonFolders(results: readonly Result[]): string {
  const ids = results.map(({ id }) => id)
  let prefix = ids.length > 1 ? ids[0]!.replace(/[^/]*.$/s, '') : ''
  for (const id of ids) while (!id.slice(0, -1).startsWith(prefix)) prefix = prefix.replace(/[^/]*\/$/, '')
  return prefix
}

function urgency({ status, findings }: Result): number {
  if (status === 'passed' && findings.some(({ severity }) => severity === 'warning')) return 1
  return { failed: 0, expected: 2, passed: 3, skipped: 4 }[status]
}

function row(result: Result, { report, view, groups, prefix }: Page): { keys: RowKeys; content: Markup } {
  const { id, status, title, details } = result
  const cards = result.findings.map((finding) => ({
    finding,
    fields: fieldsOf({ ...finding, steps: undefined }, result, ''),
  }))
  const conversation = describeConversation(details)
  const facts = [...(title ? [{ label: 'title', text: title }] : []), ...factsOf(result)]
  const rerun = status === 'failed' && rerunCommand(report, id, view.launcher)
  const actions = [
    ...(rerun ? [{ label: 'rerun', text: copyable(rerun) }] : []),
    { label: 'link', text: linkTo(result, 'this result') },
  ]
  const content = markup`<summary>
      <span class="tag ${status}">${status}</span>
      <span class="line">
        <code><span hidden>${prefix}</span>${id.slice(prefix.length)}</code>
        ${conversation && markup`<b>${conversation}</b>`}
        <span class="gist">${gist(result)}</span>
      </span>
    </summary>
    <div class="body">
      ${cards.map(({ finding, fields }) => findingCard(finding, fields))}
      ${details.cuts && cutStrip(details.cuts)}
      ${definitions([...facts, ...actions])}
    </div>`
  const searched = [...cards.flatMap(({ fields }) => fields), ...facts].filter(({ label }) => !UNSEARCHED.has(label))
  const texts = [
    id,
    conversation,
    gist(result),
    ...cards.map(({ finding }) => finding.message),
    ...searched.map(({ text }) => text),
  ]
  const text = [...new Set(texts.join(' ').toLowerCase().split(/\s+/))].join(' ')
  return { keys: { id: shownId(id), status, groups: groups.keysOf(result), text }, content }
}

function gist(result: Result): string | undefined {
  const { status, title, findings, details } = result
  if (status === 'skipped') return details.why ? skipReason(result) : (title ?? skipReason(result))
  if (status === 'expected') return details.expectedBecause
  const finding = findings.find(isError) ?? findings.find(({ severity }) => severity === 'warning')
  return finding?.message ?? title ?? details.state ?? details.verdict
}

function findingCard({ severity, message, steps }: Finding, fields: readonly Field[]): Markup {
  return markup`<div class="finding ${severity}">
    <p><b>${severity}</b> ${message}</p>
    ${definitions([...fields, ...(steps?.length ? [{ label: 'steps', text: stepList(steps) }] : [])])}
  </div>`
}

function definitions(fields: readonly { label: string; text: Content }[]): Markup {
  return markup`<dl>${fields.map(({ label, text }) => markup`<dt>${label} </dt><dd class="${PROSE.has(label) && 'prose'}">${text} </dd>`)}</dl>`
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
