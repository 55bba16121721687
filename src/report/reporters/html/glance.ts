// The panels above the results: suites by encoding, a corpus or store by generation, and the causes.

import { groupBy, tally } from '../../../base/collections.ts'
import { partsOf, type Report, type Result, resultsBy, resultsOf, STATUSES, summarize } from '../../model.ts'
import { problemsOf } from '../causes.ts'
import { byGeneration, describeCounts, hooksTable, type Table, tables } from '../overview.ts'
import { count, plural } from '../text.ts'
import { type Content, type Markup, markup } from './markup.ts'

const ENCODINGS = ['raw', 'zstd']
const CAUSES_SHOWN = 12

export function panels(report: Report): Markup[] {
  const logs = resultsBy(report, 'gate').filter(({ details }) => details.verdict !== undefined)
  const verdicts = byGeneration('Fixtures by generation', 'verdict', ({ details }) => `${details.verdict}`, logs)
  const hooks = hooksTable(report)
  const counts = [...tables(report), ...(logs.length > 0 ? [verdicts] : [])]
  return [
    ...counts.map(tablePanel),
    ...causesPanel(report),
    ...suitePanels(report),
    ...(hooks ? [tablePanel(hooks)] : []),
  ]
}

export function statusBar(summary: Report['summary']): Markup {
  const shares = STATUSES.filter((status) => summary[status] > 0).map(
    (status) => markup`<i class="${status}" style="flex-grow:${summary[status]}"></i>`,
  )
  return markup`<span class="bar" aria-hidden="true">${shares}</span>`
}

function suitePanels(report: Report): Markup[] {
  return partsOf(report)
    .filter(({ command }) => command === 'run')
    .map((part) => {
      const results = resultsOf(report, part)
      const encodingOf = ({ id }: Result) => ENCODINGS.find((name) => id.endsWith(`/${name}`)) ?? 'any encoding'
      const used = new Set(results.map(encodingOf))
      const encodings = [...ENCODINGS, 'any encoding'].filter((name) => used.has(name))
      const suites = groupBy(results, ({ id }) => id.slice(part.prefix.length).replace(/\/.*/s, ''))
      const rows = [...suites].map(([suite, checks]) => {
        const cells = groupBy(checks, encodingOf)
        return [searchButton(suite, `${part.prefix}${suite}/`), ...encodings.map((name) => suiteCell(cells.get(name)))]
      })
      return panel(`Suites: ${part.subject.name}`, ['suite', ...encodings], rows, 'wide suites')
    })
}

function suiteCell(results: Result[] | undefined): Content {
  if (!results) return ''
  const summary = summarize(results)
  return markup`<div>${statusBar(summary)}<small class="${summary.failed > 0 && 'failed'}">${describeCounts(summary)}</small></div>`
}

function causesPanel(report: Report): Markup[] {
  const causes = problemsOf(report)
  if (causes.length === 0) return []
  const rows = causes.slice(0, CAUSES_SHOWN).map(({ occurrences, results, words }) => {
    const [{ finding, result }] = occurrences
    const versions = tally(results.flatMap(({ details }) => details.sourceVersion ?? []))
    const generations = versions
      .toSorted(([a], [b]) => a - b)
      .map(([version, amount]) => `v${version}: ${count(amount)}`)
    const origin = [finding.eventType, finding.plugin && `from ${finding.plugin}`].filter(Boolean).join(' ')
    return [
      markup`<span class="tag ${finding.severity}">${finding.severity}</span>`,
      markup`${searchButton(finding.code, words)} <small>${origin}</small><p>${finding.message}</p>${finding.hint && markup`<small>${finding.hint}</small>`}`,
      generations.join(', ') || result.id,
      results.length,
    ]
  })
  const title =
    causes.length > CAUSES_SHOWN ? `The commonest ${CAUSES_SHOWN} of ${plural(causes.length, 'cause')}` : 'Causes'
  return [panel(title, ['severity', 'cause', 'where', 'results'], rows, 'wide causes')]
}

function searchButton(label: string, query: string): Markup {
  return markup`<button type="button" data-search="${query}">${label}</button>`
}

function tablePanel({ title, columns, rows }: Table): Markup {
  return panel(title, columns, rows, columns.length > 3 && 'wide')
}

function panel(title: string, columns: readonly string[], rows: readonly Content[][], kind: string | false): Markup {
  const alignment = (column: number) => typeof rows[0]?.[column] === 'number' && 'number'
  const cell = (content: Content, column: number) =>
    markup`<td class="${alignment(column)}">${typeof content === 'number' ? (content === 0 ? '·' : count(content)) : content}</td>`
  return markup`<section class="panel ${kind}">
    <h2>${title}</h2>
    <table>
      <thead><tr>${columns.map((name, column) => markup`<th scope="col" class="${alignment(column)}">${name}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => markup`<tr>${row.map(cell)}</tr>`)}</tbody>
    </table>
  </section>`
}
