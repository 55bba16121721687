export type { ReleaseOptions } from './release/release.ts'

export const release: typeof import('./release/release.ts').release = async (...args) =>
  (await import('./release/release.ts')).release(...args)
