// Several instances find new storage at once, as when a cluster starts, and each sets up its tables or files.

import type { SessionPersistence } from '../../src/contract/api.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { fail } from '../../src/harness/failure.ts'
import { failureOf, same, succeeds } from '../support/expect.ts'
import { samplesFor } from '../support/samples.ts'
import { listedIds, store } from '../support/sessions.ts'

const HINT =
  'Set up the storage under a lock, or take "already exists" for success. Even CREATE TABLE IF NOT EXISTS can fail in a race.'
const ROUNDS = 5

type Start = 'mount' | 'spawn'

/** A provider may put off setting up until its first call, so each instance stores a session at once. */
async function startTogether(context: CheckContext, starts: Start[]): Promise<void> {
  const { header, turn } = await samplesFor(context)
  const ids = starts.map((_, index) => `session-${index}`)
  const begin = async (start: Start, index: number): Promise<SessionPersistence> => {
    const provider = await context[start]()
    await store(provider, header({ id: ids[index] }), turn(1))
    return provider
  }
  const beginnings = starts.map(begin)
  await Promise.allSettled(beginnings)
  const breach = await failureOf(succeeds(Promise.all(beginnings), HINT))
  if (breach)
    fail({ ...breach, after: `${starts.length} instances mounted new storage at once, and each stored a session` })
  same('listed ids', await succeeds(listedIds(await context.mount()), HINT), ids, HINT)
}

async function races(context: CheckContext, starts: Start[]): Promise<void> {
  for (let round = 0; round < ROUNDS * (context.exhaustive ? 10 : 1); round++) {
    await context.withFreshStorage((fresh) => startTogether(fresh, starts))
    context.tried()
  }
}

export const firstMounts: Check[] = check('writers/first-mounts-at-once', {
  title: 'instances that mount new storage at the same moment all work, or there is a warning',
  rules: ['STO-7'],
  needs: ['one-encoding'],
  async run(context) {
    const inOneProcess = races(context, ['mount', 'mount', 'mount', 'mount'])
    if (context.adapter.writers?.exclusion === 'cross-process') {
      // Blocking calls can overlap only in several processes. These are reused, so later rounds begin together.
      return inOneProcess.then(() => races(context, ['spawn', 'spawn']))
    }
    if (await failureOf(inOneProcess))
      context.warn(
        'Of several instances that mounted new storage at once, one failed, or its session is missing.',
        HINT,
      )
  },
})
