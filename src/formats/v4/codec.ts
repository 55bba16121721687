// The codec of v4: v2's framing, around rows that pass admission. It knows no vocabulary.

import { type SessionFormatError, toError } from '../kernel/errors.ts'
import type { Codec, Encoder } from '../kernel/parts.ts'
import { member } from '../unchecked.ts'
import { createFramedCodec } from '../v2/codec.ts'
import { LIFTED, type V4Dialect } from './dialect.ts'
import { v4RowFault } from './rows.ts'

export function createV4Codec({ origins, later }: V4Dialect): Codec & Encoder {
  const codec = framedCodec(origins)
  const hinting = <Result>(header: unknown, decode: () => Result): Result => {
    try {
      return decode()
    } catch (error) {
      const { refusal } = error as SessionFormatError
      const isLifted = refusal.keyPath?.[0] === 'origin' && later?.origins.includes(member(header, 'origin') as string)
      throw isLifted ? toError({ ...refusal, ...LIFTED }) : error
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
    rowFaults: (row) =>
      row.type === 'developer/message' && row.ignorable === true ? undefined : asList(v4RowFault(row)),
    encodeFaults: (event) => asList(v4RowFault(event)),
  })
}

function asList<Item>(item: Item | undefined): Item[] | undefined {
  return item === undefined ? undefined : [item]
}
