// The reference provider as a Cordis plugin. It needs only the context that it is handed, so it imports no Cordis.

import type { SessionEvent } from '../../formats/kernel/model.ts'
import { JsonlProvider, type ProviderOptions } from './provider.ts'

/** The part of a Cordis context that the plugin uses. */
interface PluginContext {
  provide(name: string, service: unknown): unknown
  on(name: string, listener: (session: { id: string }, event: SessionEvent) => unknown): unknown
  effect(start: () => () => Promise<void>): unknown
  logger: { warn(message: string): unknown }
}

/** After `await ctx.plugin(referencePlugin, { root })`, the provider is `ctx.sessionPersistence`. */
export const referencePlugin = {
  name: 'session-persistence-reference',
  apply(context: PluginContext, options: ProviderOptions): void {
    const provider = new JsonlProvider({ onWarning: (message) => context.logger.warn(message), ...options })
    context.provide('sessionPersistence', provider)
    context.on('session/event', ({ id }, event) => provider.liveSession(id).announce(event))
    context.on('session/flush', ({ id }) => provider.liveSession(id).flush())
    context.on('session/disposed', ({ id }) => provider.liveSession(id).dispose())
    context.effect(() => () => provider.dispose())
  },
}
