// What a job thread runs for `record`.

export { record as default } from './record.ts'
