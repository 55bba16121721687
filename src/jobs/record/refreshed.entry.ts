// What a job thread runs to check that the scenarios are refreshed.

export { checkRefreshed as default } from './refreshed.ts'
