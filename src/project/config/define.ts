import type { UserConfig } from './schema.ts'

/** Returns its argument, typed. A plain object works as well. */
export function defineConfig(config: UserConfig): UserConfig {
  return config
}
