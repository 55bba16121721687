// Writes reports/report.schema.json from the Report type, or prints it with --print.

import { writeFileSync } from 'node:fs'
import { createGenerator } from 'ts-json-schema-generator'

const generator = createGenerator({
  path: 'src/report/model.ts',
  additionalProperties: true,
  topRef: false,
  skipTypeCheck: true,
})
const schema = { title: 'dsh-conformance report', ...generator.createSchema('StoredReport') }
// Readers refer to the definitions by their plain names.
const text = `${JSON.stringify(schema, null, 2).replaceAll(/<Details>|%3CDetails%3E/g, '')}
`

if (process.argv.includes('--print')) process.stdout.write(text)
else writeFileSync('reports/report.schema.json', text)
