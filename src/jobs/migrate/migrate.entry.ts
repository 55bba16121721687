// What a job thread runs for `migrate`.

export { migrate as default } from './migrate.ts'
