// The shapes that a port's answers must have before a check can judge them. What they hold is for the checks.

import { z } from 'zod'
import { adapterSchema } from '../../contract/adapter-schema.ts'
import { HOOKS, type PortMethods, PROTOCOL_VERSION } from './protocol.ts'

const { publishes, files, writers } = adapterSchema.shape
const token = z.union([z.string(), z.number()], 'expected a string or a number')
const object = z.looseObject({})
const opened = z.object({ handle: token, header: object })
const snapshot = z.object({ header: object })

export const answers: Partial<Record<keyof PortMethods, z.ZodType>> = {
  initialize: z.strictObject({
    protocol: z.literal(PROTOCOL_VERSION),
    name: z.string(),
    formatVersion: z.int().nonnegative(),
    publishes,
    files: files.unwrap().pick({ compressions: true }).optional(),
    writers,
    hooks: z.enum(HOOKS).array().optional(),
  }),
  createStorage: z.object({ storage: z.json(), root: z.string().optional() }),
  mount: z.object({ instance: token }),
  create: opened,
  open: opened,
  stat: snapshot.nullable(),
  list: snapshot.array(),
  'handle/read': z.array(z.unknown()),
  'live/start': z.object({ session: token }),
}
