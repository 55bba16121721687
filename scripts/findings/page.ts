// The text of docs/findings.md, from the tables of codes.

import type { CodeEntry } from '../../src/formats/kernel/codes.ts'
import { REFUSAL_CODES } from '../../src/formats/refusal-codes.ts'
import { STORE_CODES } from '../../src/jobs/audit/codes.ts'
import { GATE_CODES } from '../../src/jobs/gate/codes.ts'
import { RELEASE_CODES } from '../../src/jobs/release/codes.ts'
import { STORAGE_CODES } from '../../src/logs/bytes/codes.ts'
import { PROVIDER_CODES } from '../../src/logs/open/codes.ts'
import type { Finding } from '../../src/report/model.ts'
import { CHECK_MEANINGS, EDGE_MEANINGS, INIT_MEANINGS, SKIP_MEANINGS } from './meanings.ts'

type Entry = Pick<CodeEntry, 'meaning'> & Partial<Pick<Finding, 'severity'>>

interface Section {
  title: string
  intro: string
  codes: Readonly<Record<string, Entry | string>>
}

const AREAS: Record<keyof typeof REFUSAL_CODES, Omit<Section, 'codes'>> = {
  kernel: { title: 'Headers and catalogs', intro: 'The log cannot be started on, or the catalog is at fault.' },
  formats: { title: 'Rows and migration', intro: "A format's codec or an edge refuses a row." },
  v4: { title: 'Format v4', intro: 'Rules that come with format v4 and the edge that leads to it.' },
  relationships: { title: 'Relationships', intro: 'Each event is sound, but they do not fit together.' },
  session: { title: 'Sessions', intro: 'The format accepts the log, but a Session cannot be built on it.' },
}

const SECTIONS: Section[] = [
  { title: 'Bytes', intro: 'Faults of lines and Zstandard frames, and our own limits.', codes: STORAGE_CODES },
  ...Object.entries(REFUSAL_CODES).map(([area, codes]) => ({ ...AREAS[area as keyof typeof AREAS], codes })),
  { title: 'Stored logs', intro: 'What a provider refuses beyond what its catalog does.', codes: PROVIDER_CODES },
  { title: 'Fixtures', intro: 'From [`gate`, `record` and `refresh`](gate.md).', codes: GATE_CODES },
  { title: 'Stores', intro: 'From [`audit` and `migrate`](audit.md).', codes: STORE_CODES },
  {
    title: 'Checks',
    intro: 'From [`run`](providers.md). The code says how a check failed; its [rules](contract.md) say what was due.',
    codes: CHECK_MEANINGS,
  },
  { title: 'Edges', intro: 'From [`edge`](edges.md).', codes: EDGE_MEANINGS },
  { title: 'Releases', intro: 'From [`release`](release.md).', codes: RELEASE_CODES },
  { title: 'Skips', intro: 'Why a result was skipped. These are notes, unless stated.', codes: SKIP_MEANINGS },
  { title: 'Starters', intro: 'From `init`.', codes: INIT_MEANINGS },
]

const OPENING = `# Finding codes

<!-- Written by \`npm run findings\` from the tables that scripts/findings/page.ts names. -->

Every finding in a [report](cli.md#the-report) has a code. Codes are stable, so baselines and scripts can rely on them;
messages are not. A row gives the usual severity where that is not error. The \`hint\` of a finding gives the next step.

The sections down to [Stored logs](#stored-logs) are about a log, and can come from any command that reads one. The corpus has
[an example](../corpus/refused) of each fault that a catalog can find in a log. The codes that start with \`baseline-\` are under
[Baselines](cli.md#baselines).
`

/** Outside a code span, Markdown would take `<name>` for HTML and `*` for emphasis. */
function cell(text: string): string {
  return text.replaceAll(/`[^`]*`|[<*]/g, (match) => (match.length > 1 ? match : `\\${match}`)).replaceAll('|', '\\|')
}

function meaningOf(entry: Entry | string): string {
  if (typeof entry === 'string') return entry
  const { meaning, severity = 'error' } = entry
  return severity === 'error' ? meaning : `${meaning} (${severity})`
}

function render({ title, intro, codes }: Section): string {
  const rows = Object.entries(codes).map(([code, entry]) => `| \`${code}\` | ${cell(meaningOf(entry))} |\n`)
  return `## ${title}\n\n${intro}\n\n| Code | Meaning |\n| --- | --- |\n${rows.join('')}`
}

export const findingsPage = [OPENING, ...SECTIONS.map(render)].join('\n')
