// Migrates a log again with one value changed, to see what depends on that value.

import type { Trial } from '../../../conversation/damage.ts'
import { valueAt } from '../../../conversation/leaves.ts'
import type { SessionEvent } from '../../../formats/kernel/model.ts'
import { copyJson } from '../../../formats/kernel/whole-log.ts'
import type { EdgeSubject } from '../subject/subject.ts'
import { attempt } from './attempt.ts'
import { type ExpandedInput, StageRun } from './stage-run.ts'

/** If the stage refuses the changed log, `events` is what it gave until then. */
export function migrateChanged(
  { migration }: EdgeSubject,
  input: ExpandedInput,
  event: SessionEvent,
  trial: Trial,
): { events: SessionEvent[]; isRefused: boolean } {
  const items = copyJson(input.items)
  change(items[input.items.indexOf(event)], trial)
  const run = new StageRun(migration, { ...input, items })
  return { isRefused: !!attempt(() => run.finish()).error, events: run.events }
}

function change(event: unknown, { keyPath, value }: Trial): void {
  const [holder, key] = [valueAt(event, keyPath.slice(0, -1)) as object, keyPath.at(-1) as string | number]
  if (value !== undefined) Reflect.set(holder, key, copyJson(value))
  else if (Array.isArray(holder)) holder.splice(key as number, 1)
  else Reflect.deleteProperty(holder, key)
}
