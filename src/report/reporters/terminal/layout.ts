// Lays text out for a terminal. Everything passes through here, so nothing from a log reaches the screen raw.

import picocolors from 'picocolors'
import type { Table } from '../overview.ts'
import type { View } from '../reporter.ts'
import { type Field, LABEL_WIDTH } from '../result-text.ts'
import { count, printable, printableLines } from '../text.ts'

export type Colours = ReturnType<typeof picocolors.createColors>

export interface Layout {
  colours: Colours
  /** `lead` is already painted and `indent` wide; the lines after the first start with as many spaces. */
  paragraph(text: string, indent?: number, lead?: string): string[]
  field(field: Field): string[]
  /** A field that is meant to be copied, so no line break is put into it. */
  unbroken(field: Field): string
  table(table: Table): string[]
}

const GAP = '  '
const NARROWEST_COLUMN = 20

export async function createLayout({ colour, columns }: View): Promise<Layout> {
  const colours = picocolors.createColors(colour)
  const wrap = columns === undefined ? undefined : (await import('wrap-ansi')).default

  function paragraph(text: string, indent = 0, lead = ' '.repeat(indent)): string[] {
    const width = Math.max((columns ?? Infinity) - indent, NARROWEST_COLUMN)
    // A word is never split, so that paths stay whole for copying and clicking.
    const fit = (line: string) => (wrap && line.length * 2 > width ? wrap(line, width).split('\n') : line)
    return printableLines(text)
      .flatMap(fit)
      .map((line, index) => ((index === 0 ? lead : ' '.repeat(indent)) + line).trimEnd())
  }

  const label = (text: string) => GAP + colours.dim(text.padEnd(LABEL_WIDTH))

  function table({ columns: headings, rows }: Table): string[] {
    const cells = [headings, ...rows.map((row) => row.map(cellText))]
    const widths = headings.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0))
    const isNumeric = (column: number) => typeof rows[0]?.[column] === 'number'
    const pad = (cell: string, column: number) => cell[isNumeric(column) ? 'padStart' : 'padEnd'](widths[column] ?? 0)
    const last = headings.length - 1
    const indent = widths.slice(0, last).reduce((sum, width) => sum + width + GAP.length, GAP.length)
    const room = (columns ?? Infinity) - indent
    if (room < Math.min(widths[last] ?? 0, NARROWEST_COLUMN)) return rows.flatMap((row) => listRow(headings, row))

    return cells.flatMap((row, index) => {
      const padded = row.map(pad)
      if (index === 0) return colours.dim(GAP + padded.join(GAP).trimEnd())
      return paragraph(padded[last] ?? '', indent, GAP + padded.slice(0, last).join(GAP) + GAP)
    })
  }

  /** A row of a table that does not fit, as running text. */
  function listRow(headings: string[], [name, ...cells]: Table['rows'][number]): string[] {
    const facts = cells.flatMap((cell, index) =>
      typeof cell === 'string' ? [cell] : cell > 0 ? [`${headings[index + 1]} ${count(cell)}`] : [],
    )
    return [...paragraph(String(name), 2), ...paragraph(facts.join(', '), 4)]
  }

  return {
    colours,
    paragraph,
    table,
    field: (field) => paragraph(field.text, GAP.length + LABEL_WIDTH, label(field.label)),
    unbroken: (field) => label(field.label) + printable(field.text),
  }
}

function cellText(cell: string | number): string {
  return typeof cell === 'string' ? printable(cell) : cell === 0 ? '-' : count(cell)
}
