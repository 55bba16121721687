// The codec of v4: v2's framing, around rows that pass admission. It knows no vocabulary.

import { type SessionFormatError, toError } from '../kernel/errors.ts'
import type { Codec, Encoder } from '../kernel/parts.ts'
import { member } from '../unchecked.ts'
import { createFramedCodec } from '../v2/codec.ts'
import { lifting, type V4Dialect } from './dialect.ts'
import { sharedRowFault, v4RowFault } from './rows.ts'

export function createV4Codec(dialect: V4Dialect): Codec & Encoder {
  const codec = framedCodec(dialect.origins)
  const hinting = <Result>(header: unknown, decode: () => Result): Result => {
    try {
      return decode()
    } catch (error) {
      const { refusal } = error as SessionFormatError
      const origin = member(header, 'origin') as string
      const lifted = refusal.keyPath?.[0] === 'origin' && lifting(dialect, ({ origins }) => origins.includes(origin))
      throw lifted ? toError({ ...refusal, ...lifted }) : error
    }
  }
  return {
    ...codec,
    decodeHeader: (header) => hinting(header, () => codec.decodeHeader(header)),
    createDecoder: (header, recovery) => hinting(header, () => codec.createDecoder(header, recovery)),
  }
}

function framedCodec(origins: readonly string[]): Codec & Encoder {
  return createFramedCodec({
    version: 4,
    origins,
    // To a reader that does not know the type, an ignorable developer message is opaque.
    rowFaults: (row, origin) =>
      row.type === 'developer/message' && row.ignorable === true ? undefined : asList(sharedRowFault(row, origin)),
    encodeFaults: (event) => asList(v4RowFault(event)),
  })
}

function asList<Item>(item: Item | undefined): Item[] | undefined {
  return item === undefined ? undefined : [item]
}
