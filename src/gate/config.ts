// The config's `gate` section.

import { z } from 'zod'

const globs = z.array(z.string()).optional()

export const gateConfigSchema = z.strictObject({ paths: globs, exclude: globs, unversioned: globs, scenarios: globs })
