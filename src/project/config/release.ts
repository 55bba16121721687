// The config's `release` section.

import { z } from 'zod'

const settings = z.strictObject({
  /** Defaults to the checkout around the config file. */
  checkout: z.string().min(1).optional(),
  /** The full id of the last commit that wrote an older format, whose vocabulary the next edge has frozen. */
  sourceRef: z.string().min(1).optional(),
  /** A further npm scope that edge packages may have, such as `@acme`. */
  scope: z
    .string()
    .regex(/^@[^/]+$/, 'expected an npm scope, such as @acme')
    .optional(),
})

/** A string is short for `{ checkout }`. */
export const releaseConfigSchema = z.union([
  z
    .string()
    .min(1)
    .transform((checkout): ReleaseConfig => ({ checkout })),
  settings,
])

export type ReleaseConfig = z.infer<typeof settings>
