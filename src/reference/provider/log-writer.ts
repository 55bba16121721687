// The durable writes to one current log: its first write, appends with rollback, and the repair of a torn tail.

import { dirname } from 'node:path'
import { loadCrypto } from '../../base/builtins.ts'
import type { Catalog } from '../../formats/kernel/catalog-api.ts'
import type { JsonObject, SessionEvent } from '../../formats/kernel/model.ts'
import { encodeText } from '../../logs/bytes/encode.ts'
import type { Limits } from '../../logs/bytes/limits.ts'
import { checkLimits } from '../../logs/bytes/rows.ts'
import type { Tail } from '../../logs/open/open.ts'
import { holdsRows } from '../../logs/open/tail.ts'
import { Appender } from './appender.ts'
import type { Disk } from './disk.ts'
import { explainReadOnly } from './failures.ts'
import type { Lease } from './platform/platform.ts'
import type { StoreRoot } from './root.ts'

export interface WriterContext {
  disk: Disk
  root: StoreRoot
  catalog: Catalog
  limits: Limits
  warn: (message: string) => void
}

/** A pending session has only its physical header; a stored one is already leased. */
type WriterStart = { header: JsonObject } | { lease: Lease; tail: Tail | undefined; recovered: SessionEvent[] }

type Cut = Pick<Tail, 'offset'> & Partial<Pick<Tail, 'content'>>

export class LogWriter {
  private readonly context: WriterContext
  private readonly id: string
  private readonly path: string
  private readonly appender: Appender
  private pendingHeader: JsonObject | undefined
  private lease: Lease | undefined
  /** What must go before anything is appended: a torn tail, or a failed append that could not be rolled back. */
  private tail: Cut | undefined
  /** Events that were read from a torn frame, and go with it unless they are written again. */
  private recovered: SessionEvent[] = []

  constructor(context: WriterContext, id: string, path: string, start: WriterStart) {
    this.context = context
    this.id = id
    this.path = path
    this.appender = new Appender(context.disk.fs, path)
    if ('header' in start) {
      this.pendingHeader = start.header
    } else {
      this.lease = start.lease
      this.tail = start.tail
      this.recovered = start.recovered
    }
  }

  get isPending(): boolean {
    return this.pendingHeader !== undefined
  }

  /** Durable once it resolves. After a rejection none of the events is stored, and the call can be made again. */
  async write(events: readonly SessionEvent[]): Promise<void> {
    const rows = [...this.recovered, ...events].map((event) => this.context.catalog.encodeCurrentEvent(event))
    const text = this.readableLines(rows)
    try {
      if (this.pendingHeader) await this.create([this.readableLines([this.pendingHeader]), text])
      else await this.append(text)
    } catch (error) {
      throw explainReadOnly(error, this.id, dirname(this.path))
    }
    this.pendingHeader = undefined
    this.recovered = []
  }

  async release(): Promise<void> {
    await this.appender.close()
    await this.lease?.release()
  }

  /** A row past the reader's limits would make the whole session unreadable. */
  private readableLines(rows: readonly JsonObject[]): string {
    const lines = rows.map((row) => JSON.stringify(row))
    for (const text of lines) checkLimits(text, this.context.limits)
    return lines.map((text) => `${text}\n`).join('')
  }

  private async create(texts: string[]): Promise<void> {
    const { disk, root } = this.context
    const directory = dirname(this.path)
    await disk.makeSessionDirectory(directory)
    this.lease ??= await disk.lease(directory, this.id)
    if (await root.highestIn(directory)) {
      throw new Error(
        `refusing to materialize session "${this.id}": another writer stored it first, so open it instead`,
      )
    }
    const temporary = this.siblingName('tmp')
    const parts = texts.filter((text) => text !== '').map((text) => encodeText(text, root.compression))
    await disk.create(temporary, [Buffer.concat(await Promise.all(parts))])
    try {
      await disk.platform.install(temporary, this.path)
      await undoOnFailure(disk.platform.syncDirectory(directory), () => disk.fs.rm(this.path), this.path)
    } finally {
      await disk.discard(temporary)
    }
  }

  private async append(text: string): Promise<void> {
    const content = encodeText(text, this.context.root.compression)
    if (this.tail) await this.repair(this.tail)
    const appending = this.appender.append(content, (offset) => (this.tail = { offset }))
    await undoOnFailure(appending, () => this.cutTail(), this.path)
    this.tail = undefined
  }

  private async repair({ offset, content }: Cut): Promise<void> {
    const { disk, warn } = this.context
    if (content && holdsRows(content)) {
      const copy = this.siblingName('dropped')
      await disk.create(copy, disk.bytes(await disk.stateOf(this.path), { start: offset }))
      await disk.platform.syncDirectory(dirname(copy))
      this.tail = { offset }
      warn(`session "${this.id}" could not use its rows from line ${content.line} on; they are kept in ${copy}`)
    }
    await this.cutTail()
    warn(`session "${this.id}" recovered from a torn tail`)
  }

  private async cutTail(): Promise<void> {
    if (this.tail) await this.context.disk.truncate(this.path, this.tail.offset)
    this.tail = undefined
  }

  private siblingName(suffix: string): string {
    return `${this.path}.${loadCrypto().randomBytes(6).toString('hex')}.${suffix}`
  }
}

async function undoOnFailure(write: Promise<void>, undo: () => Promise<void>, path: string): Promise<void> {
  try {
    await write
  } catch (failure) {
    await undo().catch((undoFailure: unknown) => {
      throw new AggregateError([failure, undoFailure], `failed to roll back append to ${path}`)
    })
    throw failure
  }
}
