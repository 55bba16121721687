export { referenceProjectionCache } from './cache.ts'
