// The ready-made adapters, and the other end of the stdio protocol.

export { serve } from '../src/remote/server.ts'
export { cordisAdapter, type CordisInstance, type CordisOptions, type DirectoryStorage } from './cordis.ts'
export { dshAdapter } from './dsh.ts'
export { legacyAdapter } from './legacy/adapter.ts'
export { referenceAdapter, type ReferenceInstance, type ReferenceOptions } from './reference.ts'
export { stdioAdapter, type StdioOptions } from './stdio.ts'
