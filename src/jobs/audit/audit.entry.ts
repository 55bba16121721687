// What a job thread runs for `audit`.

export { audit as default } from './audit.ts'
