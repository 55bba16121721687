// Writes reports/report.schema.json from the Report type, or prints it with --print.

import { writeFileSync } from 'node:fs'
import { createGenerator } from 'ts-json-schema-generator'

const generator = createGenerator({
  path: 'src/report/model.ts',
  additionalProperties: true,
  topRef: false,
  skipTypeCheck: true,
})
const text = `${JSON.stringify({ title: 'dsh-conformance report', ...generator.createSchema('Report') }, null, 2)}\n`

if (process.argv.includes('--print')) process.stdout.write(text)
else writeFileSync('reports/report.schema.json', text)
