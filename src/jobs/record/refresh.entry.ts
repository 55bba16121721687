// What a job thread runs for `refresh`.

export { refresh as default } from './refresh.ts'
