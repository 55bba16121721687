// The codec of v4: v2's framing, around rows that pass admission. It knows no vocabulary.

import type { Codec, Encoder } from '../../format/parts.ts'
import { createFramedCodec } from '../v2/codec.ts'
import type { V4Dialect } from './dialect.ts'
import { v4RowFault } from './rows.ts'

export function createV4Codec({ origins }: V4Dialect): Codec & Encoder {
  return createFramedCodec({
    version: 4,
    origins,
    // To a reader that does not know the type, an ignorable developer message is opaque.
    rowFaults: (row) =>
      row.type === 'developer/message' && row.ignorable === true ? undefined : asList(v4RowFault(row)),
    encodeFaults: (event) => asList(v4RowFault(event)),
  })
}

function asList<Item>(item: Item | undefined): Item[] | undefined {
  return item === undefined ? undefined : [item]
}
