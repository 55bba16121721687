// The config's `release` section.

import { z } from 'zod'

export const releaseConfigSchema = z.strictObject({ checkout: z.string().optional() })
