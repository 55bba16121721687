// Ids that storage engines are known to alter or confuse.

import { LOOKALIKES } from '../../src/generators/awkward.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { failureOf, succeeds } from './expect.ts'

/** Short and non-empty, because DSH promises nothing about other ids. No two name one file on any volume. */
export const AWKWARD_IDS = {
  paths: ['.', '..', '../x', 'a/b', 'a\\b', 'a~002Fb'],
  wildcards: ['a%', 'a_', 'ab', 'a*', "a'b", 'a"b', 'a b'],
  'non-ascii': ['会话', '😀', 'é'],
  'not-utf-8': ['a\0b', 'a\0c', '\ufffd'],
  'prototype-names': ['__proto__', 'constructor', 'toString'],
}

/** UTF-8 cannot spell the first two, and drivers put the third in their place. So do DSH's own SQLite providers. */
export const LONE_SURROGATE_IDS = ['\ud800', '\ud801', '\ufffd']

/** Runs a part of a check that has lone surrogates in an id or a header. Its failure is only a warning. */
export async function withLoneSurrogates(
  context: CheckContext,
  part: (context: CheckContext) => Promise<void>,
): Promise<void> {
  const failure = await context.withFreshStorage((fresh) => failureOf(succeeds(part(fresh), '')))
  if (!failure) return
  context.warn(
    `A lone surrogate in an id or a header does not come back: expected ${failure.expected}, observed ${failure.observed}.`,
    'Two such sessions can be taken for one. Escape the text, for example with JSON.stringify, before it becomes UTF-8.',
  )
}

/** Each is an id of its own, although a collation or a scan by prefix takes some for others. */
export const CONFUSABLE_IDS = [
  ...LOOKALIKES,
  ...'resume résumé ｒｅｓｕｍｅ re\u200bsume strasse straße 😀 😁 あ ア'.split(' '),
  ...'log log1 log:1 log/1 log#1 log|1 log!1 log.1 log-1 log_1 log~1'.split(' '),
]
