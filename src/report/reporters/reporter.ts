// The reporters by name. Each turns a report into text, and loads only when asked for.

import type { Report } from '../model.ts'

/** Where and for whom a report is shown. */
export interface View {
  colour: boolean
  /** The width of the terminal, when there is one. */
  columns?: number
  /** Every result and finding, with no repeats left out. */
  verbose: boolean
  /** The words that start this program in the user's shell. */
  launcher: readonly string[]
  /** The folder that findings name their files from. */
  baseDir: string
}

type Reporter = (report: Report, view: View) => string | Promise<string>

const json: Reporter = (report) => `${JSON.stringify(report, null, 2)}\n`

export const REPORTERS = {
  terminal: { extension: '.txt', load: async () => (await import('./terminal/terminal.ts')).terminal },
  json: { extension: '.json', load: async () => json },
  junit: { extension: '.xml', load: async () => (await import('./junit.ts')).junit },
  github: { extension: '.log', load: async () => (await import('./github.ts')).github },
  markdown: { extension: '.md', load: async () => (await import('./markdown.ts')).markdown },
  html: { extension: '.html', load: async () => (await import('./html/html.ts')).html },
} satisfies Record<string, { extension: string; load: () => Promise<Reporter> }>

export type ReporterName = keyof typeof REPORTERS
