// How paths and ids look inside a text, which may itself be JSON.

import { type Span, spansOf } from './spans.ts'

/** For a character class, which adds the hyphen at its end. */
const IN_NAME = String.raw`\p{L}\p{M}\p{N}_.@~+%`
/** Repeats are bounded by what file systems allow, since a long match would exhaust the pattern's stack. */
const NAME = String.raw`[${IN_NAME}-]{0,254}[\p{L}\p{M}\p{N}_~+-]`
/** A slash, a backslash, or as many as nested JSON turns one into. */
const SEPARATOR = String.raw`(?:/|\\{1,8})`
const DRIVE = `[A-Za-z]:${SEPARATOR}`
const AFTER_ESCAPE = String.raw`(?<=\\[nt])`
const ROOT = String.raw`(?<![\p{L}\p{N}_.~}/\\-])(?:~?/|${DRIVE}|\\{2,8})|(?:(?<=file://)|${AFTER_ESCAPE})/`
const ABSOLUTE_PATH = new RegExp(`(?:${ROOT})${NAME}(?:${SEPARATOR}${NAME}){1,255}`, 'gu')
/** A string that is nothing but a path may have spaces in it. */
const WHOLE_PATH = /^(?:\/|[A-Za-z]:[\\/]|\\\\)[^\n\\/]{1,255}[\\/][^\n]{1,4096}$/g
/** The value of a JSON member whose name says that it is a path, as in a tool's arguments. */
const NAMED_PATH = new RegExp(
  String.raw`(?<=(?:[pP]ath|[fF]ile|[fF]ile_?[nN]ame|[dD]ir|[dD]irectory|[fF]older|cwd)\\{0,7}": ?\\{0,7}")` +
    `(?:~?/${upTo('"')}|${DRIVE}${windowsUpTo('"')})`,
  'gu',
)
/** Quotes hold patterns, routes and commands too, so this must start where people keep files, and be no JSON member. */
const QUOTED_PATH = new RegExp(
  String.raw`(?<=(?<!": ?\\{0,7})(["'\x60]))` +
    String.raw`(?:(?:~|/(?:home|Users|root|mnt|media|Volumes|srv|var|tmp|private|data))/${upTo('\\1')}|${DRIVE}${windowsUpTo('\\1')})`,
  'gu',
)
/** As a shell takes it, with a backslash before each special character. */
const ESCAPED_NAME = String.raw`(?:[${IN_NAME}-]|\\{1,8}[ &'()[\]#]){1,255}(?<!\.)`
const ESCAPED_PATH = new RegExp(`(?:${ROOT})${ESCAPED_NAME}(?:/${ESCAPED_NAME}){1,255}`, 'gu')
const PATH_HEAD = new RegExp(String.raw`(?:${ROOT})[${IN_NAME}/\\-]{1,4096}`, 'gu')
const HOME = /^(?:\/(?:home|Users)\/[^/\s]+|\/root(?=\/|$)|[A-Za-z]:[\\/]Users[\\/][^\\/]+)/
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi
const WORD = new RegExp(String.raw`(?:${AFTER_ESCAPE}|(?<![\w-]|\\(?=[nt])))[\w-]{8,255}`, 'g')

/** The rest of a path, on one line, which `quote` ends. */
function upTo(quote: string): string {
  return String.raw`(?:(?!${quote})[^\\\n]){1,4096}(?=\\{0,15}${quote})`
}

function windowsUpTo(quote: string): string {
  return String.raw`(?:(?!${quote})[^\n]){1,4096}(?<!\\)(?=\\{0,15}${quote})`
}

/** They may overlap. */
export function pathsIn(text: string): Span[] {
  if (!/[/\\]/.test(text)) return []
  return [WHOLE_PATH, ABSOLUTE_PATH, NAMED_PATH, QUOTED_PATH, ESCAPED_PATH].flatMap((pattern) => spansOf(pattern, text))
}

/** Where a path may start, each up to the first space or other character that is unusual in one. */
export function pathHeadsIn(text: string): Span[] {
  return spansOf(PATH_HEAD, text)
}

export function uuidsIn(text: string): Span[] {
  return spansOf(UUID, text)
}

export function distinctiveWordsIn(text: string): Span[] {
  return spansOf(WORD, text).filter((word) => isDistinctive(word.text))
}

/** A short or wordlike id can be replaced only where it stands as an id: elsewhere it may be an ordinary word. */
export function isDistinctive(id: string): boolean {
  return id.length >= 8 && /\d/.test(id)
}

/** The user's home directory that a path lies in. */
export function homeOf(path: string): string | undefined {
  return HOME.exec(path)?.[0]
}

export function isBelow(path: string, folder: string): boolean {
  return path.startsWith(folder) && /^$|^[\\/]/.test(path.slice(folder.length))
}

/** Matches the longest of the texts where it is a whole name, so that `/app` is not found in `src/apple`. */
export function anyOf(texts: Iterable<string>): RegExp {
  const alternatives = [...texts]
    .sort((a, b) => b.length - a.length)
    .map(
      (text) =>
        (text.startsWith('/') ? String.raw`(?:(?<![\w.])|${AFTER_ESCAPE})` : '') +
        text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'),
    )
  return new RegExp(`(?:${[...alternatives, '(?!)'].join('|')})(?![A-Za-z0-9])`, 'g')
}
