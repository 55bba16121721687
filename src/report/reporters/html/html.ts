// One page that holds the whole report. Its content policy forbids every request and every script but its own.

import { createHash } from 'node:crypto'
import type { Report } from '../../model.ts'
import { outcomeOf } from '../../outcome.ts'
import { describeCounts, facts, headline, outcomeWord } from '../overview.ts'
import type { View } from '../reporter.ts'
import { panels, statusBar } from './glance.ts'
import { Groups } from './groups.ts'
import { Markup, markup } from './markup.ts'
import { resultsSection } from './results.ts'
import { SCRIPT } from './script.ts'
import { STYLE } from './style.ts'

export function html(report: Report, view: View): string {
  const digest = createHash('sha256').update(SCRIPT).digest('base64')
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${digest}'`
  const { description } = report.subject
  const groups = new Groups()
  const page = markup`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${outcomeWord(report)} ${headline(report)}</title>
      <link rel="icon" href="data:,">
      <style>${new Markup(STYLE)}</style>
      <noscript><style>details[hidden] { display: block } .controls { display: none }</style></noscript>
    </head>
    <body><main>
      <header>
        <h1><span class="tag ${outcomeOf(report)}">${outcomeWord(report)}</span> ${headline(report)}</h1>
        ${description && markup`<p>${description}</p>`}
        ${statusBar(report.summary)}
        <p class="counts">${describeCounts(report.summary)}</p>
        <p>${facts(report).join(' ')}</p>
      </header>
      <div class="panels">${panels(report, view, groups)}</div>
      ${resultsSection(report, view, groups)}
    </main><script>${new Markup(SCRIPT)}</script></body>
    </html>`
  return `${page.source}\n`
}
