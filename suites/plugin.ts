// What DSH needs of a provider beyond its behaviour: to find it in the context, and to know its errors by class.

import { dirname } from 'node:path'
import type { SessionPersistence } from '../src/contract/api.ts'
import { check, type Check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import { fail } from '../src/harness/failure.ts'
import { importModule, type ModuleExports } from '../src/project/modules.ts'
import { findInstalledPackage } from '../src/project/packages.ts'
import { skip } from '../src/report/skip.ts'
import {
  ALREADY_EXISTS,
  ALREADY_OWNED,
  CLOSED,
  NOT_FOUND,
  READ_ONLY,
  refuses,
  same,
  succeeds,
  UNSUPPORTED,
} from './support/expect.ts'
import { ID } from './support/released-logs.ts'
import { samplesFor } from './support/samples.ts'
import { load, store } from './support/sessions.ts'
import { foreignEvent } from './support/stories.ts'

const INTERFACE = '@deepseek-ai/dsh-session-persistence'

async function errorClasses({ adapter, resolveFrom }: CheckContext): Promise<ModuleExports> {
  if (adapter.errorClasses) return adapter.errorClasses as ModuleExports
  const cwd = resolveFrom && dirname(resolveFrom)
  if (!cwd || !findInstalledPackage(INTERFACE, cwd)) skip('not-applicable', `${INTERFACE} is not beside the adapter`)
  const classes = await importModule(INTERFACE, { cwd })
  return ALREADY_OWNED in classes ? classes : skip('not-applicable', `the installed ${INTERFACE} has no handles yet`)
}

export const plugin: Check[] = [
  ...check('plugin/service-is-in-the-context', {
    title: 'once the plugin has loaded, the provider is ctx.sessionPersistence',
    rules: ['MNT-1'],
    async run(context) {
      const { header, turns } = await samplesFor(context)
      const provider = await context.mount()
      const scope = provider.instance.context as { sessionPersistence?: SessionPersistence } | undefined
      if (!scope) skip('not-applicable', 'the adapter does not mount the provider through Cordis (see cordisAdapter)')
      await store(provider, header(), turns(1))

      const hint = "Provide the service under the name 'sessionPersistence'. Cordis calls it through a proxy."
      const service = scope.sessionPersistence
      if (!service) fail({ after: 'mount', expected: 'ctx.sessionPersistence', observed: 'no such service', hint })
      same('events', (await succeeds(load(service, ID), hint)).events, turns(1), hint)
    },
  }),

  ...check('plugin/errors-are-dsh-classes', {
    title: `refusals are instances of the classes in ${INTERFACE}`,
    rules: ['ERR-1'],
    async run(context) {
      const classes = await errorClasses(context)
      const { header, turnAfter } = await samplesFor(context)
      const provider = await context.mount()
      await store(provider, header({ id: 'unknown-type' }), turnAfter([], foreignEvent({}, {})))
      await provider.create(header())
      const [reader, closed] = [await provider.open(ID, 'read'), await provider.open(ID, 'read')]
      await closed.close()
      const refusals = {
        [NOT_FOUND]: () => provider.open('absent', 'read'),
        [ALREADY_EXISTS]: () => provider.create(header()),
        [ALREADY_OWNED]: () => provider.open(ID, 'write'),
        [READ_ONLY]: () => reader.flush(),
        [CLOSED]: () => closed.read(),
        [UNSUPPORTED]: () => load(provider, 'unknown-type'),
      }

      for (const [name, call] of Object.entries(refusals)) {
        const hint = `DSH tests errors with instanceof: import ${name} from ${INTERFACE}, as a peer dependency.`
        const cause = await refuses(call(), name, hint)
        if (cause instanceof (classes[name] as ErrorConstructor)) continue
        fail({ code: 'wrong-error', expected: `DSH's ${name}`, observed: 'another class of that name', hint, cause })
      }
    },
  }),
]
