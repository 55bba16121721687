// Writes the generated pages of the manual.

import { writeFileSync } from 'node:fs'
import { PAGES } from './pages.ts'

for (const [name, text] of Object.entries(PAGES)) writeFileSync(`docs/${name}`, text)
