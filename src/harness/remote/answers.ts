// The shapes that a port's answers must have before a check can judge them. What they hold is for the checks.

import { z } from 'zod'
import { type Members, nearest } from '../../base/members.ts'
import { ADAPTER_MEMBERS } from '../../contract/adapter-members.ts'
import { adapterShape, migratesOnlyOlder, serverAddressSchema, withoutUnknown } from '../../contract/adapter-schema.ts'
import { HOOKS, type PortAnswer, type PortMethods, PROTOCOL_VERSION } from './protocol.ts'

const { publishes, migrates, parentSource, files, writers } = adapterShape.shape
const token = z.union([z.string(), z.number()], 'expected a string or a number')
const object = z.looseObject({})
const opened = z.object({ handle: token, header: object })
const snapshot = z.object({ header: object })

const hook = z.enum(HOOKS, {
  error({ input }) {
    const meant = nearest(String(input), HOOKS)
    return meant && `unknown. Did you mean ${meant}?`
  },
})
const description = z.object({
  protocol: z.literal(PROTOCOL_VERSION),
  name: z.string(),
  formatVersion: z.int().nonnegative(),
  publishes,
  migrates,
  parentSource,
  files: files.unwrap().pick({ compressions: true }).optional(),
  writers,
  server: z.boolean().optional(),
  hooks: hook.array().optional(),
})
const DESCRIPTION_MEMBERS: Members<PortAnswer<'initialize'>> = {
  protocol: true,
  name: true,
  formatVersion: true,
  publishes: true,
  migrates: true,
  parentSource: true,
  files: { compressions: true },
  writers: ADAPTER_MEMBERS.writers,
  server: true,
  hooks: true,
}

export const answers: Partial<Record<keyof PortMethods, z.ZodType>> = {
  initialize: withoutUnknown(description.check(migratesOnlyOlder), DESCRIPTION_MEMBERS),
  createStorage: z.object({ storage: z.json(), root: z.string().optional(), server: serverAddressSchema.optional() }),
  mount: z.object({ instance: token }),
  create: opened,
  open: opened,
  stat: snapshot.nullable(),
  list: snapshot.array(),
  'handle/read': z.array(z.unknown()),
  'live/start': z.object({ session: token }),
}
