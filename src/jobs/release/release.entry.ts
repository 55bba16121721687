// What a job thread runs for `release`.

export { release as default } from './release.ts'
