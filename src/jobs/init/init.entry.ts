// What a job thread runs for `init`.

export { init as default } from './init.ts'
