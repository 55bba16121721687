// Tells a user's code that hangs from a job that is only long. A thread notes each call into such code in shared
// memory, and the thread that started it looks there, which works even while the call loops.

import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads'

export const DEFAULT_TIMEOUT_MS = 30_000

const CELL_KEY = 'dsh-session-conformance/watch'
/** Counts the calls that began or ended and, outside them, the turns of the event loop. */
const BEATS = 0
/** How many timeouts the open calls may last with no beat. 0 outside a user's code. */
const PATIENCE = 1
/** The most patience that any call has had, which tells how large the work is. */
const MOST_PATIENCE = 2
const HEADER_BYTES = 12
const TEXT_BYTES = 1024
const MOST_ITEMS_NAMED = 4
const LOOK_EVERY_MS = 100
/** A getter or timer of the user's can loop outside any call. But our own code runs there too, and needs this long. */
const LEAST_OUTSIDE_MS = 10_000

/** What one thread tells about itself. */
export class WatchCell {
  readonly buffer: SharedArrayBuffer
  readonly counts: Int32Array
  private readonly texts: Record<'who' | 'item', Buffer>

  constructor(buffer = new SharedArrayBuffer(HEADER_BYTES + 2 * TEXT_BYTES)) {
    this.buffer = buffer
    this.counts = new Int32Array(buffer, 0, 3)
    const text = (index: number): Buffer => Buffer.from(buffer, HEADER_BYTES + index * TEXT_BYTES, TEXT_BYTES)
    this.texts = { who: text(0), item: text(1) }
  }

  get isInCall(): boolean {
    return Atomics.load(this.counts, PATIENCE) > 0
  }

  /** Starts a thread that tells about itself here. */
  lendTo<Thread>(start: () => Thread): Thread {
    setEnvironmentData(CELL_KEY, this.buffer)
    try {
      return start()
    } finally {
      setEnvironmentData(CELL_KEY, undefined as never)
    }
  }

  write(field: 'who' | 'item', text: string): void {
    this.texts[field][this.texts[field].write(text, 0, TEXT_BYTES - 1)] = 0
  }

  read(field: 'who' | 'item'): string {
    return this.texts[field].toString('utf8', 0, this.texts[field].indexOf(0))
  }

  /** Calls `onHang` once the thread has outlasted the timeout, until the function that it gives is called. */
  watch(timeoutMs: number, onHang: (message: string) => void): () => void {
    const interval = Math.min(LOOK_EVERY_MS, timeoutMs)
    let seen: number | undefined
    // Looks are counted and no clock is read, so that a process that was suspended is not blamed.
    let quietMs = 0
    const timer = setInterval(() => {
      const [beats, patience] = [Atomics.load(this.counts, BEATS), Atomics.load(this.counts, PATIENCE)]
      quietMs = beats === seen ? quietMs + interval : 0
      seen = beats
      const outsideMs = Math.max(timeoutMs, LEAST_OUTSIDE_MS) * (Atomics.load(this.counts, MOST_PATIENCE) || 1)
      const limitMs = patience > 0 ? timeoutMs * patience : outsideMs
      if (quietMs < limitMs) return
      clearInterval(timer)
      const [who, item] = [patience > 0 ? this.read('who') : 'A loaded module', this.read('item')]
      onHang(`${who} made no progress for ${limitMs} ms${item && ` on ${item}`}. If it is only slow, raise --timeout.`)
    }, interval).unref()
    return () => clearInterval(timer)
  }
}

const lent = getEnvironmentData(CELL_KEY) as SharedArrayBuffer | undefined
const own = new WatchCell(lent)
if (lent) setInterval(() => own.isInCall || beat(), LEAST_OUTSIDE_MS / 10).unref()
// A thread that a user's code starts must not write here.
setEnvironmentData(CELL_KEY, undefined as never)

const calls: { who: string; patience: number }[] = []
const items: { name: string }[] = []
let written = ''

/** Says that an open call is getting on. */
export function beat(): void {
  own.counts[BEATS]!++
}

function publishCalls(): void {
  beat()
  let patience = 0
  for (const call of calls) patience = Math.max(patience, call.patience)
  own.counts[PATIENCE] = patience
  if (patience > own.counts[MOST_PATIENCE]!) own.counts[MOST_PATIENCE] = patience
  const who = calls.at(-1)?.who ?? written
  if (who !== written) own.write('who', (written = who))
}

function publishItems(): void {
  const names = items.slice(-MOST_ITEMS_NAMED).map(({ name }) => name)
  own.write('item', [...names, ...(items.length > names.length ? ['another'] : [])].join(' or '))
}

/** Keeps `entry` in `open` until `work` has returned, or its promise has settled. */
function during<Entry, Value>(open: Entry[], entry: Entry, publish: () => void, work: () => Value): Value {
  function close(): void {
    if (open.at(-1) === entry) open.pop()
    else open.splice(open.indexOf(entry), 1)
    publish()
  }
  open.push(entry)
  publish()
  let value: Value | undefined
  try {
    return (value = work())
  } finally {
    if (value instanceof Promise) value.then(close, close)
    else close()
  }
}

/**
 * Makes a call into a user's code, which may give a promise. `who` starts a sentence: `The catalog x`. A call that has
 * much to do at once gets `timeouts` times as long.
 */
export function watched<Value>(who: string, call: () => Value, timeouts = 1): Value {
  return during(calls, { who, patience: Math.round(timeouts) }, publishCalls, call)
}

/** Names the fixture, session or law to blame if a user's code hangs in the middle of `work`. */
export function workingOn<Value>(name: string, work: () => Value): Value {
  return during(items, { name }, publishItems, work)
}

/** For a call that takes a whole log at once, which takes well below a second for each further timeout. */
export function timeoutsFor({ rows = 0, bytes = 0 }: { rows?: number; bytes?: number }): number {
  return 1 + rows / 20_000 + bytes / 2_000_000
}
