// The pages of the manual that are made from the code, by their names in docs/.

import { eventsPage } from './events.ts'
import { findingsPage } from './findings.ts'
import { suitesPage } from './suites.ts'

export const PAGES = { 'events.md': eventsPage, 'findings.md': findingsPage, 'suites.md': suitesPage }
