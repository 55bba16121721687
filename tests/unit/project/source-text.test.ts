import { expect, test } from 'vitest'
import { withoutComments } from '../../../src/project/source-text.ts'

test.for(["'", '"', '`'])('a comment opener between %s marks hides nothing after it', (quote) => {
  const code = `const glob = ${quote}src/*${quote}\nimport 'late'`
  expect(withoutComments(`${code} // gone /* too`)).toBe(`${code}  `)
})
