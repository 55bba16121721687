// Mutants that ignore a signal, or obey it too well.

import { rmSync } from 'node:fs'
import type { SessionHandle } from '../../src/contract/api.ts'
import { SessionAlreadyOwnedError } from '../../src/contract/errors.ts'
import type { Mutant } from './mutant.ts'
import { aroundOpen } from './parts/calls.ts'
import { generationsOf } from './parts/disk.ts'
import { type Alteration, mutant } from './reference.ts'

const checksSignalLast = aroundOpen(async ({ id, access, options, real }) => {
  const handle = await real.open(id, access)
  if (options?.signal?.aborted) await handle.close()
  options?.signal?.throwIfAborted()
  return handle
})

function sharesFirstCallersOpen(): Alteration {
  const opening = new Map<string, Promise<SessionHandle>>()
  return aroundOpen(({ id, open }) => {
    const shared = opening.get(id) ?? open().finally(() => opening.delete(id))
    opening.set(id, shared)
    return shared
  })
}

export const cancellationMutants: Mutant[] = [
  mutant('ignores-signals', 'CAN-1', {
    service: (real) => ({
      create: (header, options) => real.create(header, { ...options, signal: undefined }),
      open: (id, access) => real.open(id, access),
      stat: (id) => real.stat(id),
      list: () => real.list(),
    }),
    handle: (real) => ({
      read: (offset, length) => real.read(offset, length),
      append: (events) => real.append(events),
      flush: () => real.flush(),
    }),
  }),
  mutant('migrates-for-aborted-caller', 'CAN-1', checksSignalLast, { reveals: 'files' }),

  mutant(
    'abort-closes-handle',
    'CAN-2',
    aroundOpen(async ({ open, options }) => {
      const handle = await open()
      options?.signal?.addEventListener('abort', () => void handle.close())
      return handle
    }),
  ),
  mutant('shares-open-under-first-signal', 'CAN-2', sharesFirstCallersOpen),
  mutant('shares-migration-under-first-signal', 'CAN-2', sharesFirstCallersOpen, { reveals: 'files' }),

  mutant('checks-signal-after-publishing', 'CAN-3', checksSignalLast),

  mutant(
    'abort-removes-successor',
    'CAN-4',
    aroundOpen(({ id, open, options, site }) =>
      open().finally(() => {
        const [highest] = generationsOf(site, id)
        if (options?.signal?.aborted && highest?.version === site.version) rmSync(highest.path)
      }),
    ),
  ),
  mutant('abort-keeps-claim', 'CAN-4', () => {
    const stuck = new Set<string>()
    return aroundOpen(({ id, open, options }) =>
      stuck.has(id)
        ? Promise.reject(new SessionAlreadyOwnedError(id))
        : open().finally(() => options?.signal?.aborted && stuck.add(id)),
    )
  }),
]
