export { encodeRows } from './encode.ts'
export { type ReferenceCatalog, referenceCatalog, type Target } from './reference.ts'
export { childFactOf, unreadChildFact } from './v4/child-facts.ts'
