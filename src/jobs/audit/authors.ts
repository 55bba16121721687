// Which plugin wrote an event, as far as the log tells.

import { isName } from '../../base/privacy/names.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import type { Refusal } from '../../formats/kernel/refusal.ts'
import { referenceCatalog } from '../../formats/reference.ts'

export class Authors {
  /** By line, for the rows that hold a message. */
  private readonly sources = new Map<number | undefined, { kind: unknown; plugin: unknown }>()

  observe(row: unknown, line: number): void {
    const data = membersOf(membersOf(row).data)
    const { kind, plugin } = membersOf(data.source ?? membersOf(data.message).source)
    if (kind !== undefined) this.sources.set(line, { kind, plugin })
  }

  pluginBehind({ code, line, eventType = '' }: Refusal): string | undefined {
    const { kind, plugin } = this.sources.get(line) ?? {}
    const clues: Record<string, unknown> = {
      'unknown-event-type': isName(eventType) && foreignNamespace(eventType),
      'unknown-source-kind': kind,
    }
    const name = plugin ?? clues[code] ?? /^plugin:(.+)/.exec(String(kind))?.[1]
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
