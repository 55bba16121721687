// Which event caused a refusal, and which plugin wrote it, as far as the log tells.

import { isName } from '../../base/privacy/names.ts'
import { USE_THE_INBOX } from '../../formats/going-on/codes.ts'
import { pluginOf } from '../../formats/going-on/obstacles.ts'
import { originOf } from '../../formats/kernel/context.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import type { Origin, Refusal } from '../../formats/kernel/refusal.ts'
import { referenceCatalog } from '../../formats/reference.ts'

export class Authors {
  /** By line, for the rows that hold a message. */
  private readonly sources = new Map<number | undefined, { kind: unknown; plugin: unknown }>()
  private firstMessage: Origin | undefined

  observe(row: unknown, line: number): void {
    const data = membersOf(membersOf(row).data)
    const { kind, plugin } = membersOf(data.source ?? membersOf(data.message).source)
    if (kind !== undefined) this.sources.set(line, { kind, plugin })
    if (membersOf(row).surfaceOp !== undefined) this.firstMessage ??= originOf(row, line)
  }

  /** A catalog refuses the system message of a log that has no head, but DSH wrote that one as it should. */
  blame(refusals: readonly Refusal[]): Refusal[] {
    const blamed = refusals.map((refusal) => {
      if (refusal.code !== 'system-head-missing') return refusal
      const message = `this message comes before the first system message, so DSH refuses the one at seq ${refusal.seq}`
      return { ...refusal, ...this.firstMessage, message, hint: USE_THE_INBOX }
    })
    return blamed.sort((a, b) => a.line! - b.line!)
  }

  pluginBehind({ code, line, eventType = '' }: Refusal): string | undefined {
    const { kind, plugin } = this.sources.get(line) ?? {}
    const clues: Record<string, unknown> = {
      'unknown-event-type': isName(eventType) && foreignNamespace(eventType),
      'unknown-source-kind': kind,
    }
    const name = plugin ?? clues[code] ?? pluginOf({ kind })
    return typeof name === 'string' && name !== '' && isName(name) ? name : undefined
  }
}

/** What stands before the last slash, unless DSH uses it too. */
function foreignNamespace(eventType: string): string | undefined {
  const namespace = eventType.slice(0, eventType.lastIndexOf('/') + 1)
  const known = referenceCatalog('latest').sessionFormatCatalog.parts.eventTypes ?? []
  return [...known].some((type) => type.startsWith(namespace))
    ? undefined
    : namespace.slice(0, -1).replace(/^plugin:/, '')
}
