// The floor: it reads a file and parses each line. Splitting one string, or a stream of them, is slower.

import { readFileSync } from 'node:fs'

const bytes = readFileSync(process.argv[2]!)
for (let start = 0, end; (end = bytes.indexOf(0x0a, start)) >= 0; start = end + 1) {
  JSON.parse(bytes.toString('utf8', start, end))
}
