// What a job thread runs for `edge`.

export { checkEdge as default } from './check.ts'
