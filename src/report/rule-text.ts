// What each provider rule says. The contract page ships with the package, and is the only place that has the sentences.

import { fs } from '../base/builtins.ts'
import { packagePath } from '../base/own-package.ts'

const ROW = /^\| ([A-Z]{3}-\d+) \| [A-Z]+ \| (.+) \|\r?$/gm

let sentences: Map<string, string> | undefined

/** The id and its sentence. A report of another release may cite a rule that this one does not have. */
export function describeRule(id: string): string {
  sentences ??= new Map(
    Array.from(fs.readFileSync(packagePath('docs/contract.md'), 'utf8').matchAll(ROW), (row) => [row[1]!, row[2]!]),
  )
  return sentences.has(id) ? `${id}: ${sentences.get(id)}` : id
}
