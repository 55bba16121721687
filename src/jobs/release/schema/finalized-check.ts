// Checks that a finalized version has had no breaking change since its checkpoint.

import { z } from 'zod'
import { collectFindings, notApplicable, type ReleaseCheck } from '../check.ts'
import { type Checkout, parseShape } from '../checkout.ts'
import { problem } from '../codes.ts'
import { finalizedVersion } from '../version-checks.ts'
import { changeFindings, classify } from './classify.ts'
import { digestSchema, headerVersion, keysOf, type SchemaRoot } from './inventory.ts'
import { CHECKPOINTS, INVENTORY, type Schemas } from './schemas.ts'

const checkpointSchema = z.object({ roots: z.record(z.string(), z.object({ digest: digestSchema })) })

export function finalizedCheck(checkout: Checkout, schemas: Schemas): ReleaseCheck {
  return {
    id: 'schema/finalized',
    title: 'the finalized version has had no breaking change',
    async run() {
      const version = await finalizedVersion(checkout)
      if (!schemas.hasInventory) notApplicable(`the checkout has no ${INVENTORY}`)
      if ((await schemas.policy()) === 'review') notApplicable('this checkout lets a reviewed change keep its version')
      const current = await schemas.current()
      if (headerVersion(current) !== version) notApplicable(`the writer is not at the finalized version, v${version}`)

      const file = `${CHECKPOINTS}/v${version}.json`
      const accepted = new Map(
        Object.entries(parseShape(checkpointSchema, await checkout.json(file), 'unreadable-file', file).roots),
      )
      // A checkpoint has digests alone. The schemas behind them are in the records' snapshots.
      const recorded = async (key: string, digest: string): Promise<SchemaRoot | undefined> =>
        (await schemas.history()).map(({ snapshot }) => snapshot.get(key)).find((root) => root?.digest === digest)

      const steps = keysOf(accepted, current).map((key) => async () => {
        const [digest, after] = [accepted.get(key)?.digest, current.get(key)]
        if (digest === after?.digest) return []
        const before = digest === undefined ? undefined : await recorded(key, digest)
        if (digest !== undefined && !before)
          return [problem('checkpoint-missing', `no change record holds ${key} as it was finalized`, file)]
        return changeFindings(
          'finalized-format-changed',
          classify(before, after, 'bump').filter(({ breaking }) => breaking),
          INVENTORY,
        )
      })
      return collectFindings(...steps)
    },
  }
}
