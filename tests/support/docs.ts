import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { repository } from './cli.ts'

export const pageText = (page: string) => readFileSync(join(repository, 'docs', page), 'utf8')

export function blocksOf(page: string) {
  return Array.from(pageText(page).matchAll(/^```(\w+)\n([^]*?)^```/gm), ([, language, text]) => ({
    language,
    text: text!,
  }))
}

/** The page's fenced blocks in one language. */
export function examples(page: string, language: string) {
  return blocksOf(page).flatMap((block) => (block.language === language ? [block.text] : []))
}

/** What a command line passes to the binary. `variables` gives the text for each `$NAME` or `${{ name }}`. */
export function argumentsOf(line: string, variables: Record<string, string> = {}) {
  const expanded = line.replace(/\$\{\{ (.*?) \}\}|\$(\w+)/g, (_, expression, name) => variables[expression ?? name]!)
  return expanded
    .replace(/^(npx )?dsh-conformance /, '')
    .replaceAll('"', '')
    .trim()
    .split(' ')
}
