// The ready-made adapters, and the other end of the stdio protocol. What is asynchronous loads on its first call.

export { cordisAdapter, type CordisInstance, type CordisOptions, type DirectoryStorage } from './cordis.ts'
export { legacyAdapter } from './legacy/adapter.ts'
export { referenceAdapter, type ReferenceInstance, type ReferenceOptions } from './reference.ts'
export type { StdioOptions } from './stdio.ts'

export const dshAdapter: typeof import('./dsh.ts').dshAdapter = async (...args) =>
  (await import('./dsh.ts')).dshAdapter(...args)

export const stdioAdapter: typeof import('./stdio.ts').stdioAdapter = async (...args) =>
  (await import('./stdio.ts')).stdioAdapter(...args)

export const serve: typeof import('../src/harness/remote/server.ts').serve = async (...args) =>
  (await import('../src/harness/remote/server.ts')).serve(...args)
