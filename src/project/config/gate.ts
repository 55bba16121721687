// The config's `gate` section.

import { z } from 'zod'

const paths = z.array(z.string().min(1)).optional()

/** Every path is relative to the config's folder, and may be a glob. */
export const gateConfigSchema = z.strictObject({
  /** Where to look when the command names no path. */
  paths,
  /** Files and folders that discovery leaves out. */
  exclude: paths,
  /** Files whose header has no `version`. They are not sessions of any format, and are not restored. */
  unversioned: paths,
  /** Folders that each hold one parent and its children. */
  scenarios: paths,
  /** Scenarios, or folders above them, that stay at their format. */
  pinned: paths,
  /** The git ref whose generations must be kept. */
  against: z.string().min(1).optional(),
  /** The folder that keeps each fixture's restored events. */
  snapshots: z.string().min(1).optional(),
})

export type GateConfig = z.infer<typeof gateConfigSchema>
