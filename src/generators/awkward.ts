// Values that storage engines and careless code are known to alter, by name.

export const AWKWARD_TEXT = {
  nul: 'a\0b',
  'lone-surrogates': '\ud800 and \udfff',
  'line-breaks': 'a\nb\r\nc\rd\u2028e\u2029f\u0085g',
  'non-ascii': '\ufeff会话 🙂 e\u0301 \u00e9 \uffff',
  quotes: ` '"\`\\u0000\\ $1 ? %s -- ; `,
  'one-megabyte': '0123456789abcde会'.repeat(65_536),
}

const shared = { used: 'twice' }

export const AWKWARD_DATA: Record<string, unknown> = {
  'prototype-keys': JSON.parse('{"__proto__":{"polluted":true},"constructor":{"prototype":1},"toJSON":"text"}'),
  'odd-keys': { '': 1, 'a.b': 2, $set: 3, '\0': 4, '\ud800': 5, 10: 6, A: 7, a: 8 },
  numbers: [Number.MAX_SAFE_INTEGER, -(2 ** 53), 2 ** 63, 1e21, Number.MAX_VALUE, Number.MIN_VALUE, 0.1 + 0.2, 1e-7],
  'empty-values': { null: null, text: '', list: [], object: {}, false: false, zero: 0, nested: [[], [null], [{}]] },
  lookalikes: ['null', 'true', '12', '1e3', '{"a":1}', '2026-01-02T03:04:05.000Z'],
  'shared-objects': [shared, { shared }, shared],
}

/** Text that a typed column, a driver or a parser may take for something else. No two differ only in case. */
export const LOOKALIKES = [
  ...'0 -0 1 01 1.0 +1 1e3 1000 0x10 9007199254740993 NaN Infinity true false null undefined None \\N'.split(' '),
  ...'[] {} {"a":1} "quoted" \\x41 \\u0041 %41 &amp; 2025-03-30 2025-03-30T02:30:00+01:00'.split(' '),
  '2025-03-30T02:30:00.000Z',
  '2025-03-30 02:30:00',
  '5F0C2A9E-7B1D-4C38-9E64-D2A8B3C1F07A',
  ' 1',
  '1 ',
  ' ',
]

/** JSON that parsing and printing changes, each in one way only, since code may guard against the others. */
export const JSON_TEXTS = [
  ...'1234567890123456789 9007199254740993 0.30000000000000005 1.0 1.50 1e2 1E+21 1e400 1e-400 -0'.split(' '),
  ...String.raw`"\u00e9" "\u001F" "\/" "\ud83d\ude42" {"2":1,"1":2} {"a":1,"a":2}`.split(' '),
  ' 1',
  // These come back the same, unless keys are sorted, copied by assignment, or left out when empty.
  ...'{"b":1,"a":2} {"__proto__":{"a":1}} null "" [] "{}"'.split(' '),
]
  .map((value) => `{"key":${value}}`)
  .concat('{"key":2}\n', '{"key":3}{"a":4}', '{\n  "key": 5\n}')
