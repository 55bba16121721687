// Keeps a recording away from stored logs, and from the fixtures that are already there.

import { existsSync, statSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { loadCrypto } from '../../base/builtins.ts'
import { realDestination } from '../../base/files.ts'
import { CannotRunError } from '../../base/job.ts'
import { generationsAmong } from '../../logs/bytes/layout.ts'
import { hasSessionHeader } from '../../logs/bytes/sniff.ts'
import { type ByteSource, fileBytes } from '../../logs/bytes/source.ts'
import { Outputs } from '../../logs/outputs.ts'
import { gateFinding } from '../gate/codes.ts'
import type { FixtureDraft } from './drafts.ts'
import { eachLine } from './spool.ts'

/** Throws `CannotRunError` for a folder in a store, or one in which DSH would take a fixture for one of the logs. */
export function outputsIn(folder: string, logs: readonly string[], root: string | undefined): Outputs {
  const outputs = new Outputs('fixtures', { areFixtures: true, sources: logs, stores: root ? [root] : [] })
  outputs.check(folder)
  const real = existsSync(folder) && realDestination(folder)
  const generations = logs.filter((log) => generationsAmong([basename(log)]).length > 0)
  if (generations.some((log) => realDestination(dirname(log)) === real)) {
    throw new CannotRunError(
      `Will not write the fixtures ${folder}: the session is stored there. Choose another place.`,
    )
  }
  return outputs
}

/** Throws `CannotRunError` rather than replace a stored log, wherever that lies. */
export async function guardExisting(draft: FixtureDraft, mayReplace: boolean): Promise<FixtureDraft> {
  const { content, ...unwritten } = draft
  if (!content || !existsSync(draft.path)) return draft
  const existing = await existingText(draft.path)
  if (existing.digest === (await outline(content)).digest) return { ...unwritten, title: 'unchanged' }
  if (!mayReplace) return { ...unwritten, findings: [gateFinding('fixture-exists')] }
  if ((await hasSessionHeader(draft.path)) && !isFixture(existing.head)) {
    throw new CannotRunError(`Will not replace ${draft.path}: it is a stored log, not a fixture. Choose another place.`)
  }
  return { ...draft, replaces: true }
}

/** A stored log has no token in its header, and a seq in each row. */
function isFixture([header = '', row = '']: string[]): boolean {
  return /"(?:id|cwd)": ?"\{\{/.test(header) || (/^\{.*\}$/.test(row) && !/"seq0?": ?\d/.test(row))
}

async function existingText(path: string): Promise<Outline> {
  try {
    if (!statSync(path).isFile()) throw new Error('it is not a regular file')
    return await outline(fileBytes(path))
  } catch (cause) {
    throw new CannotRunError(`Cannot read ${path}: ${(cause as Error).message}`, { cause })
  }
}

interface Outline {
  /** CRLF counts as LF. */
  digest: string
  /** The first line that is not blank, and the next. */
  head: string[]
}

async function outline(source: ByteSource): Promise<Outline> {
  const hash = loadCrypto().createHash('sha256')
  const head: string[] = []
  function take(line: string, end: string): void {
    hash.update(line + end)
    if (head.length === 1 || (head.length === 0 && line.trim() !== '')) head.push(line)
  }
  take(await eachLine(source, (line) => take(line.endsWith('\r') ? line.slice(0, -1) : line, '\n')), '')
  return { digest: hash.digest('hex'), head }
}
