// Values that storage engines are known to alter, by name.

export const AWKWARD_TEXT = {
  nul: 'a\0b',
  'lone-surrogates': '\ud800 and \udfff',
  'line-breaks': 'a\nb\r\nc\rd\u2028e\u2029f\u0085g',
  'non-ascii': '\ufeff会话 🙂 e\u0301 \u00e9 \uffff',
  quotes: ` '"\`\\u0000\\ $1 ? %s -- ; `,
  'one-megabyte': '0123456789abcde会'.repeat(65_536),
}

export const AWKWARD_DATA: Record<string, unknown> = {
  'prototype-keys': JSON.parse('{"__proto__":{"polluted":true},"constructor":{"prototype":1},"toJSON":"text"}'),
  'odd-keys': { '': 1, 'a.b': 2, $set: 3, '\0': 4, '\ud800': 5, 10: 6, A: 7, a: 8 },
  numbers: [Number.MAX_SAFE_INTEGER, -(2 ** 53), 2 ** 63, 1e21, Number.MAX_VALUE, Number.MIN_VALUE, 0.1 + 0.2, 1e-7],
  'empty-values': { null: null, text: '', list: [], object: {}, false: false, zero: 0, nested: [[], [null], [{}]] },
  lookalikes: ['null', 'true', '12', '1e3', '{"a":1}', '2026-01-02T03:04:05.000Z'],
}

/** Short and non-empty, because DSH promises nothing about other ids. No two name one file on any volume. */
export const AWKWARD_IDS = {
  paths: ['.', '..', '../x', 'a/b', 'a\\b', 'a~002Fb'],
  wildcards: ['a%', 'a_', 'ab', 'a*', "a'b", 'a"b', 'a b'],
  'non-ascii': ['会话', '😀', 'é'],
  'not-utf-8': ['a\0b', 'a\0c', '\ud800', '\ud801', '\ufffd'],
  'prototype-names': ['__proto__', 'constructor', 'toString'],
}
