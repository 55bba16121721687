// The results of the entries of a store that are no session.

import type { AuditDetails } from '../../report/details/store.ts'
import type { Finding, Result } from '../../report/model.ts'
import { storeFinding } from './codes.ts'
import { databaseResult } from './database.ts'
import { passedOverFinding, STOPS_EVERYTHING, stopsEverything } from './store-faults.ts'
import type { Store, Stray } from './store.ts'
import { auditResult, failedCall, notJudged } from './verdict.ts'

export function strayResult(stray: Stray, { database }: Store): Result<AuditDetails> {
  const { id } = stray
  const passedOver = (finding: Finding) => auditResult(id, notJudged({ ...finding, file: id }))
  switch (stray.kind) {
    case 'flat-log': {
      const message = `a log must be in a directory of its own, not directly in a project's. ${STOPS_EVERYTHING}`
      const findings = [storeFinding('flat-log', { message, file: id })]
      return auditResult(
        id,
        { state: 'damaged', opens: false, resumes: false, findings },
        { listed: false, breaksListing: true },
      )
    }
    case 'linked-project':
      return passedOver(
        storeFinding('linked-directory', { message: 'DSH finds no session in a project directory that is a link' }),
      )
    case 'no-generation':
      return passedOver(
        storeFinding('no-generation', { message: 'no file here has the name of a log, so DSH finds no session' }),
      )
    case 'passed-over':
      return passedOver(passedOverFinding(id))
    case 'database':
    case 'in-database':
      return databaseResult(stray, database!)
    case 'unreadable': {
      if (stopsEverything(stray)) {
        const fault = failedCall(stray.errno)
        const finding = { ...fault, message: `${fault.message}. ${STOPS_EVERYTHING}`, file: id }
        return auditResult(id, notJudged(finding), { breaksListing: true })
      }
      const isDangling = stray.isLink && ['ENOENT', 'ELOOP'].includes(stray.errno)
      return passedOver(
        isDangling ? storeFinding('dangling-link', { message: 'the link leads nowhere' }) : failedCall(stray.errno),
      )
    }
  }
}
