// Finds events that an older generation gained after its successor was published. No file time is trusted for this.

import { join } from 'node:path'
import { originOf } from '../../formats/kernel/context.ts'
import { refusalOf } from '../../formats/kernel/errors.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import type { SessionEvent } from '../../formats/kernel/model.ts'
import type { Origin } from '../../formats/kernel/refusal.ts'
import type { GenerationFile } from '../../logs/bytes/layout.ts'
import { type Limits } from '../../logs/bytes/limits.ts'
import { type ReadOptions, readLines } from '../../logs/bytes/reader.ts'
import { parseRow } from '../../logs/bytes/rows.ts'
import { fileBytes } from '../../logs/bytes/source.ts'
import { isCovered } from '../../logs/repair-record.ts'
import type { Finding } from '../../report/model.ts'
import { storeFinding } from './codes.ts'
import { fileId, type StoredSession } from './store.ts'
import { failedRead } from './verdict.ts'

/** Every edge carries these over one for one, with their type and time, whatever it adds, folds or renumbers. */
const LANDMARK = /^(turn\/(start|end)|step\/(start|end)|(user|assistant)\/message|tool\/(call|result))$/
const MAY_BE_LANDMARK = new RegExp(`"${LANDMARK.source.slice(1, -1)}"`)

/** The landmarks of the generation that DSH reads. */
export class Landmarks {
  private readonly counts = new Map<string, number>()

  add(event: SessionEvent): void {
    const key = landmarkOf(event)
    if (key) this.counts.set(key, (this.counts.get(key) ?? 0) + 1)
  }

  /** Gives a test that uses up one landmark for each row, and tells the rows for which none is left. */
  createTest(): (row: unknown) => boolean {
    const left = new Map(this.counts)
    return (row) => {
      const key = landmarkOf(row)
      if (!key) return false
      const count = left.get(key) ?? 0
      left.set(key, count - 1)
      return count <= 0
    }
  }
}

export function predecessorsOf({ selected, otherGenerations }: StoredSession): GenerationFile[] {
  return otherGenerations.filter(({ compression }) => compression === selected.compression)
}

export async function findLostEvents(
  session: StoredSession,
  predecessor: GenerationFile,
  landmarks: Landmarks,
  options: Pick<ReadOptions, 'signal'> & { limits: Limits },
): Promise<Finding[]> {
  const file = fileId(session, predecessor.name)
  const isMissing = landmarks.createTest()
  let first: Origin | undefined
  try {
    await readLines(
      fileBytes(join(session.directory, predecessor.name)),
      { ...options, ...predecessor },
      (text, line) => {
        const row = first || !MAY_BE_LANDMARK.test(text) ? undefined : parseRow(text, line, options.limits)
        if (isMissing(row)) first = originOf(row, line)
      },
    )
  } catch (error) {
    // DSH never reads an older generation, so damage in it only ends the comparison.
    if (!refusalOf(error)) return [{ ...failedRead(error), severity: 'note', file }]
  }
  if (!first || (await isCovered(session.directory, session.otherNames, predecessor.name))) return []
  const message = `the v${predecessor.version} log has events from here on that v${session.selected.version} lacks, and DSH does not show them`
  return [storeFinding('stale-successor', { message, file, ...first })]
}

function landmarkOf(row: unknown): string | undefined {
  const { type, time } = membersOf(row)
  return typeof type === 'string' && LANDMARK.test(type) ? `${type} ${String(time)}` : undefined
}
