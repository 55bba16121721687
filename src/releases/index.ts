export { encodeRows } from './encode.ts'
export { type ReferenceCatalog, referenceCatalog, type Target } from './reference.ts'
export { REFUSAL_CODES } from './refusal-codes.ts'
export { childFactOf, unreadChildFact } from './v4/child-facts.ts'
