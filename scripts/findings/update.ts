// Writes docs/findings.md.

import { writeFileSync } from 'node:fs'
import { findingsPage } from './page.ts'

writeFileSync('docs/findings.md', findingsPage)
