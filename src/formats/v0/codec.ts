// The codec of v0 and v1, which differ only in the header's version. Of an event it checks only the numbering.

import { formatFault } from '../codes.ts'
import { HeaderCodec } from '../header.ts'
import { portableDecoder } from '../kernel/context.ts'
import { isObject } from '../kernel/json.ts'
import type { JsonObject } from '../kernel/model.ts'
import type { Codec, Encoder } from '../kernel/parts.ts'
import { object } from '../payload-rules/scalars.ts'
import { type RowFormat, RowSequence, unreadableRow } from '../row-sequence.ts'
import { seqListFault, toEvent, toRow } from '../seq-lists.ts'
import { packedRowRule, toRun } from './packed-rows.ts'

const ROWS: RowFormat = {
  faultOf(row) {
    if (!isObject(row)) return unreadableRow('invalid-row', object, row)
    const packed = packedRowRule(row.type)
    return packed ? unreadableRow('invalid-packed-row', packed, row) : seqListFault(row, false)
  },
  seqKey: (row) => (packedRowRule(row.type) ? 'seq0' : 'seq'),
  emit(row, seq, context, origin) {
    if (!packedRowRule(row.type)) {
      context.emitEvent(toEvent(row, seq), origin)
      return 1
    }
    const run = toRun(row, seq)
    context.emitRun(run, origin)
    return run.eventCount
  },
}

/** DSH's own codecs for these versions cannot encode. Ours write what its providers of the time did. */
export function createPackedCodec(version: 0 | 1): Codec & Encoder {
  const headers = new HeaderCodec({ version })
  return {
    version,
    decodeHeader: (physical) => headers.decode(physical),
    encodeHeader: (header, cut) => headers.encode(header, cut),
    // The first readers of v0 knew no ranges.
    encodeEvent: version === 0 ? (event) => event as unknown as JsonObject : toRow,
    createDecoder(physical, recovery) {
      const header = headers.decode(physical)
      const cut = (physical as { seedLength?: number }).seedLength ?? 0
      const rows = new RowSequence(ROWS, recovery)
      return portableDecoder(`v${version}`, {
        header,
        headerInheritedEventCount: cut,
        droppedTail: () => rows.droppedTail,
        decodeRow: (row, context) => rows.decodeRow(row, context),
        finish(context) {
          if (cut <= rows.eventCount) return cut
          const message = `the header's seedLength is ${cut}, but the log has ${rows.eventCount} events`
          context.refuse(formatFault('cut-beyond-log', message, ['seedLength']))
          return cut
        },
      })
    },
  }
}
