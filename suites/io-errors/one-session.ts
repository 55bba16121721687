// A file system that fails for one session must be reported, and must spare the others.

import { dirname } from 'node:path'
import type { SessionPersistence } from '../../src/contract/api.ts'
import { type Check, check } from '../../src/harness/check.ts'
import { fail } from '../../src/harness/failure.ts'
import { failing } from '../../src/harness/faults/traps.ts'
import { NOT_FOUND, refuses, rejectionOf, same } from '../support/expect.ts'
import { FLUSH_ALL } from '../support/hints.ts'
import { logPath, plantFile } from '../support/planting.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { listedIds } from '../support/sessions.ts'

/** Each tells whether the call found the session. */
const LOOKUPS: Record<string, (provider: SessionPersistence) => Promise<boolean>> = {
  stat: async (provider) => (await provider.stat(ID)) !== undefined,
  list: async (provider) => (await listedIds(provider)).includes(ID),
  open: async (provider) => (await rejectionOf(provider.open(ID, 'read')))?.name !== NOT_FOUND,
}

export const errorInOneSession: Check[] = [
  ...check('io-errors/service-flush-outlasts-one-failure', {
    title: "the service's flush stores the other sessions when one cannot be written",
    rules: ['API-16'],
    needs: ['files'],
    async run(context) {
      const { header } = await samplesFor(context)
      const provider = await context.mount()
      for (const id of ['before', ID, 'later']) await provider.create(header({ id }))
      const directory = dirname(logPath(context))
      const trap = failing(({ mutates, path }) => mutates && path.startsWith(directory), 'EIO')

      const { outcome } = await context.watch(() => provider.flush(), { ...trap, always: true })

      await refuses(outcome, 'AggregateError', FLUSH_ALL)
      same('listed ids', await listedIds(await context.mount()), ['before', 'later'], FLUSH_ALL)
    },
  }),

  ...check('io-errors/unreachable-is-not-absent', {
    title: 'a session that cannot be reached is not reported as absent',
    rules: ['ERR-8'],
    needs: ['files'],
    variants: LOOKUPS,
    async run(context, finds) {
      const path = await plantFile(context, (await samplesFor(context)).currentLog())

      const places = [context.root, dirname(dirname(path)), dirname(path), path]
      // A provider may try again after an error that usually passes, and must still fail if it does not.
      const errnos = ['EIO', 'EMFILE', 'EAGAIN', 'EBUSY'] as const
      for (const [unreachable, errno] of places.flatMap((place) => errnos.map((errno) => [place, errno] as const))) {
        const provider = await context.mount()
        const trap = failing((step) => step.path.startsWith(unreachable), errno)
        const { outcome } = await context.watch(() => finds(provider), { ...trap, always: true })

        if ((await rejectionOf(outcome)) ?? (await outcome)) continue
        const hint =
          'Catch only ENOENT. A caller who is told that a session is absent will start a new one in its place.'
        fail({ expected: 'the session, or a rejection', observed: 'the session is reported as absent', hint })
      }
    },
  }),
]
