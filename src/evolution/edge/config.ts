// One member of the config's `edges` list.

import { z } from 'zod'

export const edgeConfigSchema = z.string()
