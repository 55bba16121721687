export { encodeRows } from './encode.ts'
export { type ReferenceCatalog, referenceCatalog } from './reference.ts'
export type { Target } from './targets.ts'
export { childFactOf, unreadChildFact } from './v4/child-facts.ts'
