export type { Edge } from './edge/edge.ts'
export { extendCatalog, type ExtendedCatalog } from './edge/extend.ts'
export type { EdgeOptions } from './edge/prepare.ts'
export { type ReferenceEdge, referenceEdge } from './edge/reference.ts'
export type { ReleaseOptions } from './release/release.ts'

export const release: typeof import('./release/release.ts').release = async (...args) =>
  (await import('./release/release.ts')).release(...args)

export const checkEdge: typeof import('./edge/check.ts').checkEdge = async (...args) =>
  (await import('./edge/check.ts')).checkEdge(...args)
