// What a config file may say. Each job describes its own section.

import { z } from 'zod'
import { parseTarget, TARGET_FORMS } from '../../base/target.ts'
import { edgeConfigSchema } from './edge.ts'
import { gateConfigSchema } from './gate.ts'
import { releaseConfigSchema } from './release.ts'

export const configSchema = z
  .strictObject({
    catalog: z.string().min(1).optional(),
    target: z
      .union([z.number(), z.string()])
      .refine((written) => parseTarget(written) !== undefined, `must be ${TARGET_FORMS}`)
      .transform(parseTarget)
      .optional(),
    adapters: z.array(z.string().min(1)).optional(),
    gate: gateConfigSchema.optional(),
    edges: z.array(edgeConfigSchema).optional(),
    release: releaseConfigSchema.optional(),
    baseline: z.string().min(1).optional(),
  })
  .refine(({ catalog = 'reference', target }) => target === undefined || catalog === 'reference', {
    path: ['target'],
    message: 'picks a version of the reference catalog, so it cannot go with another catalog',
  })

/** A config as its author writes it. Paths are relative to the file's folder. */
export type UserConfig = z.input<typeof configSchema>

export interface Config extends z.output<typeof configSchema> {
  /** Absent when no config file was found. */
  file?: string
  /** The file's folder, or without a file the working directory. */
  dir: string
}
