// A file's name may be any bytes. One that is not UTF-8 is kept in a string with a lone surrogate for each high byte.

import { isUtf8 } from 'node:buffer'

const ESCAPE = 0xdc00
const ESCAPED = /([\udc80-\udcff])/u

export function pathFromBytes(bytes: Buffer): string {
  const names = bytes.toString('latin1').split('/')
  return names.map((name) => nameOf(Buffer.from(name, 'latin1'))).join('/')
}

/** For a call to `node:fs`. */
export function rawPath(path: string): string | Buffer {
  if (!ESCAPED.test(path)) return path
  const parts = path.split(ESCAPED)
  return Buffer.concat(parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE) : Buffer.from(part))))
}

function nameOf(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString()
  return String.fromCharCode(...[...bytes].map((byte) => (byte < 0x80 ? byte : ESCAPE + byte)))
}
