// Rewrites the expected results in corpus/. Review the difference: the tests hold every later change to it.

import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { corpusFixtures, expectedFiles } from './expectations.ts'

for (const fixture of await corpusFixtures('corpus')) {
  for (const [path, text] of await expectedFiles(join('corpus', fixture))) await writeFile(path, text)
}
