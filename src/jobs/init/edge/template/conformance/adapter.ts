// The reference provider at the new version, so that every suite runs through this edge.

import { referenceAdapter } from 'dsh-session-conformance/adapters'
import catalog from './catalog.ts'

export default referenceAdapter({ catalog })
