export { LiveBuffer } from './live.ts'
export { referencePlugin } from './plugin.ts'
export { JsonlProvider, type ProviderOptions } from './provider.ts'
