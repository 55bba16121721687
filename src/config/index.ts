export { defineConfig } from './define.ts'
export { loadConfig } from './load.ts'
export type { Config, UserConfig } from './schema.ts'
