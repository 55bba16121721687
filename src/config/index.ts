export { defineConfig } from './define.ts'
export type { Config, UserConfig } from './schema.ts'

export const loadConfig: typeof import('./load.ts').loadConfig = async (...args) =>
  (await import('./load.ts')).loadConfig(...args)
