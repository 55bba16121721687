// What a job thread runs for `audit`.

export { auditHere as default } from './audit.ts'
