// Which strings of a log a report may show: short names, such as types, keys, plugins, tools and ids.

import { OMITTED } from '../shorten.ts'

const LONGEST_NAME = 80
const MOST_WORDS = 5

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi
const NAME_CHARACTERS = /^[\w$@./:{}|#-]*$/
/** A word of `kebab-case`, `snake_case` or `camelCase`. */
const WORD = /[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g
const PACKAGE_PREFIX = /^dsh-[a-z]+-[a-z]+-/
const PERSONAL_WORD = /^(i|me|my|we|our|you|your|he|his|she|her|the|please)$/i

const PRIVATE_SHAPES = [
  // A path or a URL.
  /^[./]|^[a-z]:\/|\/\/|(\/.*){3}|^(home|users)\//i,
  // A file in a folder. A plugin's type may have a dot too.
  /\/.*\.(\w{1,3}x?|jsonl?|yaml|toml|html|jpeg|java)$/i,
  // A mail or network address.
  /[^:]@|\d+(\.\d+){3}/,
  // A token: too long for a word, a long mixture of letters and digits, or a key with its issuer's prefix.
  /[a-z]{17}|[A-Z]{17}|\d{9}|\d{3}-\d{3,4}-\d{4}/,
  /(?=[a-z\d]{12})[a-z]*\d+[a-z]+\d|(?=[a-z\d]{16})[a-z]*\d/i,
  /^(sk|pk|rk|hf|npm|gh[oprsu]|glpat|xox[a-z])[-_].*[\dA-Z]/,
]

/** False for prose, with or without spaces, and for what looks like a path, an address or a credential. */
export function isName(text: string): boolean {
  if (text.length > LONGEST_NAME || !NAME_CHARACTERS.test(text)) return false
  const rest = text.replaceAll(UUID, 'id')
  return !PRIVATE_SHAPES.some((shape) => shape.test(rest)) && !rest.split(/[/:]|__/).some(isSentence)
}

function isSentence(part: string): boolean {
  const words = wordsOfName(part.replace(PACKAGE_PREFIX, ''))
  return words.length > MOST_WORDS || (words.length > 3 && words.some((word) => PERSONAL_WORD.test(word)))
}

export function wordsOfName(name: string): string[] {
  return name.match(WORD) ?? []
}

/** What a report shows for a string that stands where a name should. */
export function shownName(text: string): string {
  return isName(text) ? text : OMITTED
}
