// What a job thread runs for a config that is a module.

export { readConfig as default } from './load.ts'
