// The text of docs/findings.md, from the registry of codes.

import type { CodeFacts } from '../../src/formats/kernel/codes.ts'
import { type CodeArea, CODES } from '../../src/jobs/codes.ts'
import { CORRECTION_FACTS, type CorrectionFacts, REMEDIES } from '../../src/jobs/repair/corrections/remedies.ts'

const AREAS: Record<CodeArea, [title: string, intro: string]> = {
  bytes: ['Bytes', 'Faults of lines and Zstandard frames, and our own limits.'],
  kernel: ['Headers and catalogs', 'The log cannot be started on, or the catalog is at fault.'],
  formats: ['Rows and migration', "A format's codec or an edge refuses a row."],
  v4: ['Format v4', 'Rules that come with format v4 and the edge that leads to it.'],
  relationships: ['Relationships', 'Each event is sound, but they do not fit together.'],
  session: ['Sessions', 'The format accepts the log, but a Session cannot be built on it.'],
  provider: ['Stored logs', 'What a provider refuses beyond what its catalog does.'],
  goingOn: [
    'Going on',
    'The log opens, but DSH cannot [go on](audit.md#going-on) with it. From `audit` and [`checkSession`](plugins.md).',
  ],
  live: ['Live sessions', 'Only from [`checkSession`](plugins.md).'],
  gate: ['Fixtures', 'From [`gate`, `record` and `refresh`](gate.md).'],
  store: ['Stores', 'From [`audit` and `migrate`](audit.md).'],
  repair: ['Repairs', 'From [`repair`](repair.md).'],
  checks: [
    'Checks',
    'From [`run`](providers.md). The code says how a check failed; its [rules](contract.md) say what was due.',
  ],
  edge: ['Edges', 'From [`edge`](edges.md).'],
  release: ['Releases', 'From [`release`](release.md).'],
  baseline: ['Baselines', 'An entry of the [baseline](cli.md#baselines) is not true any more.'],
  skips: ['Skips', 'Why a result was skipped.'],
  init: ['Starters', 'From `init`.'],
}

const OPENING = `# Finding codes

<!-- Written by \`npm run pages\` from the tables that src/jobs/codes.ts lists. -->

Every finding in a [report](cli.md#the-report) has a code. Codes are stable, so baselines and scripts can rely on them;
messages are not. A row gives the usual severity where that is not error. The \`hint\` of a finding gives the next step.

The sections down to [Stored logs](#stored-logs) are about a log, and can come from any command that reads one. The corpus has
[an example](../corpus/refused) of each fault that a catalog can find in a log.
`

/** Outside a code span, Markdown would take `<name>` for HTML and `*` for emphasis. */
function cell(text: string): string {
  return text.replaceAll(/`[^`]*`|[<*]/g, (match) => (match.length > 1 ? match : `\\${match}`)).replaceAll('|', '\\|')
}

function row([code, { meaning, severity }]: [string, CodeFacts]): string {
  return `| \`${code}\` | ${cell(meaning)}${severity ? ` (${severity})` : ''} |\n`
}

function section(area: CodeArea): string {
  const [title, intro] = AREAS[area]
  return `## ${title}\n\n${intro}\n\n| Code | Meaning |\n| --- | --- |\n${Object.entries(CODES[area]).map(row).join('')}`
}

function correctionRow([name, { action, drops = '' }]: [string, CorrectionFacts]): string {
  const codes = Object.keys(REMEDIES).filter((code) => REMEDIES[code]!.some((it) => 'fix' in it && it.fix === name))
  return `| ${cell(action)} | ${codes.map((code) => `\`${code}\``).join(', ')} | ${cell(drops)} |\n`
}

const CORRECTIONS = `## Corrections of events

What [\`repair\`](repair.md) does for these findings. Each correction fits only some cases of its codes.

| Correction | For | Drops |
| --- | --- | --- |
${Object.entries(CORRECTION_FACTS).map(correctionRow).join('')}`

export const findingsPage = [OPENING, ...(Object.keys(CODES) as CodeArea[]).map(section), CORRECTIONS].join('\n')
