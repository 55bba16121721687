// One member of the config's `edges` list.

import { z } from 'zod'

const text = z.string().trim().min(1)

const edgeSettingsSchema = z.strictObject({
  /** A package name, a package's folder, a module path, or one of ours, such as `reference/v3-to-v4`. */
  module: text,
  /** Laws that the edge breaks on purpose, by result id, each with the reason. */
  except: z.record(text, text).optional(),
  /** What the edge drops on purpose, as `<event type>` or `<event type> <member>`, each with the reason. */
  losses: z.record(text, text).optional(),
  /** The sound logs that the edge refuses on purpose, by what they hold, named as in `losses`, each with the reason. */
  refuses: z.record(text, text).optional(),
  /** The event types that the target format adds, where the edge does not export its vocabulary. */
  eventTypes: z.array(text).optional(),
  /** The export that lists every event type of the target format, where its name is not a usual one. */
  vocabulary: text.optional(),
  /** The event types that the fork itself had added to the source format. */
  sourceEventTypes: z.array(text).optional(),
  /** A sample of each optional header member that the target format adds. */
  headerMembers: z.record(text, z.json()).optional(),
  /** The export that makes the migration from facts, where its name is not the usual one. */
  factory: text.optional(),
  /** What the factory is given. Defaults to an empty list of child facts. */
  facts: z.json().optional(),
})

export const edgeConfigSchema = z.union([text, edgeSettingsSchema])

export type EdgeSettings = z.infer<typeof edgeSettingsSchema>
export type EdgeConfig = z.infer<typeof edgeConfigSchema>
