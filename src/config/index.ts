import type { UserConfig } from './schema.ts'

export type { UserConfig }

/** Gives a config its type. */
export function defineConfig(config: UserConfig): UserConfig {
  return config
}
