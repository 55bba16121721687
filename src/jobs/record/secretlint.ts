// Runs secretlint's recommended rules on a text. They are called directly, because its engine profiles each call and
// keeps the notes: its time grows with the square of the calls.

import { rules } from '@secretlint/secretlint-rule-preset-recommend'

interface Scanner {
  file(source: { content: string }): void
}

const ranges: [start: number, end: number][] = []
const context = {
  createTranslator: () => () => '',
  report: ({ range }: { range: [number, number] }) => ranges.push(range),
}

/** Without the rule that lets a comment in the text turn the others off. */
const SCANNERS = rules
  .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
  .map((rule) => rule.create(context as never, { enableIDScanRule: true } as never) as Scanner)

export function secretsIn(content: string): string[] {
  for (const scanner of SCANNERS) scanner.file({ content })
  return ranges.splice(0).map((range) => content.slice(...range))
}
