export { encodeRows } from './encode.ts'
export { type ReferenceCatalog, referenceCatalog, type Target } from './reference.ts'
