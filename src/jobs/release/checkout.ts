// The files of a DSH checkout or fork. Paths are from its top, with `/`.

import { existsSync, readdirSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import type { ZodType } from 'zod'
import { CannotRunError } from '../../base/job.ts'
import { ancestors } from '../../base/paths.ts'
import { WRITER_FILE, writerIn } from '../../project/checkout.ts'
import { describeIssues, readJson, readText } from '../../report/input.ts'
import { lazy, notApplicable, Unusable } from './check.ts'
import { problem, type ReleaseCode } from './codes.ts'

const LANDMARKS = [WRITER_FILE, 'packages/session/session-format-catalog', 'docs/persistence-schema.json']
const FIRST_DOCUMENTED_VERSION = 4

/** `named` has to be the top of a checkout. Without it, the checkout is looked for from `cwd` upward. */
export function findCheckout(cwd: string, named?: string): Checkout | undefined {
  const candidates = named === undefined ? [...ancestors(cwd)] : [resolve(cwd, named)]
  const root = candidates.find((candidate) => LANDMARKS.some((path) => existsSync(resolve(candidate, path))))
  return root === undefined ? undefined : new Checkout(root)
}

/** A file that cannot be read is `Unusable`. */
export class Checkout {
  readonly root: string

  constructor(root: string) {
    this.root = root
  }

  /** The format that the checkout writes. */
  readonly writer = lazy(async () => {
    const version = writerIn(await this.text(WRITER_FILE))
    if (version !== undefined) return version
    throw new Unusable(problem('writer-version-unreadable', 'cannot read SESSION_FORMAT_VERSION', WRITER_FILE))
  })

  resolve(path: string): string {
    return resolve(this.root, path)
  }

  has(path: string): boolean {
    return existsSync(this.resolve(path))
  }

  /** The names in a folder, in order. A folder that is not there has none. */
  list(folder: string): string[] {
    const path = this.resolve(folder)
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(path).toSorted() : []
  }

  /** With CRLF read as LF. */
  async text(file: string): Promise<string> {
    return (await this.read(file, readText)).replaceAll('\r\n', '\n')
  }

  json(file: string): Promise<unknown> {
    return this.read(file, readJson)
  }

  /**
   * Ends the check of a part that is not there. DSH has always had `docs`, and has had the status page and the schema
   * history since before v4. Only a checkout from before then may lack them.
   */
  async lacks(part: string, sign?: string): Promise<never> {
    const writer = await this.writer().catch(() => 0)
    const why = [
      writer > 0 && !this.has('docs') && 'it has no docs folder at all',
      writer >= FIRST_DOCUMENTED_VERSION && `DSH has had it since before v${FIRST_DOCUMENTED_VERSION}`,
      sign && this.has(sign) && `it has ${sign}, which goes with it`,
    ].find(Boolean)
    if (!why) notApplicable(`the checkout has no ${part}`)
    throw new Unusable(problem('part-missing', `the checkout has no ${part}: ${why}`, part))
  }

  private async read<Content>(file: string, read: (path: string, kind: string) => Promise<Content>): Promise<Content> {
    const path = this.resolve(file)
    try {
      return await read(path, 'file')
    } catch (error) {
      if (!(error instanceof CannotRunError)) throw error
      throw new Unusable(problem('unreadable-file', error.message.split(path).join(file), file))
    }
  }
}

/** The value, if it fits the schema. Otherwise it is `Unusable`, with a finding for each fault. */
export function parseShape<Value>(
  schema: ZodType<Value>,
  value: unknown,
  code: ReleaseCode,
  file: string,
  line?: number,
): Value {
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  throw new Unusable(describeIssues(parsed.error).map((fault) => problem(code, fault, file, line)))
}
