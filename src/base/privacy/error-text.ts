// Makes the text of an error from other people's code safe for a report about a user's log.
//
// Such an error may quote any part of the log, with or without quotation marks. So nothing is searched for and taken
// out: a word stays only when there is a reason to think that it is the error's own.

import { OMITTED, shorten } from '../shorten.ts'
import { isErrorWord } from './error-words.ts'
import { LogText } from './log-text.ts'
import { isName, wordsOfName } from './names.ts'

const LONGEST_READ = 2000
const LONGEST_SHOWN = 400

/** From the start of an object or list, which may have been cut short, to the last closing bracket. */
const STRUCTURE = /(?:\{(?!\{\w+(?::\d+)?\}\})(?<!\{\{)|\[(?![\w, ]{0,20}\]))(?:.*[}\]](?![^]*["'])|.*)/s
const QUOTATION = /"(?:\\.|[^"\\])*"?|(?<!\w)'.*?(?:'(?!\w)|$)|`[^`]*`?|“[^”]*”?|「[^」]*」?/gs
/** All but spaces and the punctuation of a sentence. A colon or full stop within a word belongs to it. */
const WORD = /(?:[^\s,;:.!?()[\]"'`=…，。：；！？、（）“”「」]|[:.!?'](?=[\w/\\@]))+/g
const PLAIN_NAME = /^@?[A-Za-z]+(?:(?:[-_/.:']|->?)[A-Za-z]+)*$/
const FORMAT_VERSION = /\bv\d{1,2}\b|\butf-?8\b/gi
const SEQ_BEFORE_KEYS = /^\d{1,6}\.(?=[a-z])/
const BEFORE_A_COUNT = /^(seq|row|line|column|position|event|index|cut|turn|step|byte|offset|expected|got)$|\//i

interface Word {
  text: string
  start: number
  isShown: boolean
}

/**
 * The error's message, with `…` for whatever may have come from the log. All else stays as it was.
 *
 * @param log The header and rows that the code was given, as JSON values. With them, any plain word stays that the log
 *   does not hold. Without them, the text ends at the first word that is not usual in errors.
 */
export function safeErrorText(error: unknown, log?: Iterable<unknown>): string {
  const { message = error } = Object(error) as { message?: unknown }
  const logText = log && new LogText(log)
  const text = shorten(typeof message === 'string' ? message : '', LONGEST_READ)
    .replace(/\n.*/s, OMITTED)
    .replace(STRUCTURE, OMITTED)
    .replaceAll(QUOTATION, (quotation) => safeQuotation(quotation, logText))
  return shorten(safeWords(text, logText), LONGEST_SHOWN) || OMITTED
}

/** Whether `shown` is `original`, or could have been made from it by leaving text out. */
export function isShownAs(original: string, shown: string): boolean {
  const [first = '', ...later] = shown.split(OMITTED)
  const last = later.pop()
  if (last === undefined || !original.startsWith(first)) return original === shown
  let position = first.length
  for (const part of later) {
    const found = original.indexOf(part, position)
    if (found < 0) return false
    position = found + part.length
  }
  return original.slice(position).endsWith(last)
}

/** What is quoted is a value, so only a name stays. */
function safeQuotation(quotation: string, log: LogText | undefined): string {
  const inner = quotation.slice(1, -1)
  const isClosed = quotation.length > 1 && /["'`”」]$/.test(quotation)
  if (isClosed && (inner === '' || (isName(inner) && isOwnWord(inner, log)))) return quotation
  return isClosed ? `${quotation[0]}${OMITTED}${quotation.at(-1)}` : OMITTED
}

function safeWords(text: string, log: LogText | undefined): string {
  const words: Word[] = []
  for (const { 0: word, index: start } of text.matchAll(WORD)) {
    const isShown = /^-?\d+$/.test(word) ? isCount(word, words.at(-1), text[start - 1]) : isOwnWord(word, log)
    const isIdOfEvent = words.at(-1)?.text.includes('/') && isName(word)
    if (!isShown && !log && !isIdOfEvent) return text.slice(0, start) + OMITTED
    words.push({ text: word, start, isShown })
  }
  if (log) hidePhrases(words, log)
  let safe = ''
  let position = 0
  for (const [index, { text: word, start, isShown }] of words.entries()) {
    const between = text.slice(position, start)
    if (isShown) safe += between + word
    else if (words[index - 1]?.isShown !== false) safe += between + OMITTED
    position = start + word.length
  }
  return safe + text.slice(position)
}

function isCount(digits: string, previous: Word | undefined, before: string | undefined): boolean {
  if (!previous?.isShown || digits.length > 9) return false
  return BEFORE_A_COUNT.test(previous.text) || digits.length <= (before === '[' ? 4 : 2)
}

function isOwnWord(word: string, log: LogText | undefined): boolean {
  if (log?.names.has(word)) return true
  if (/^[^\p{L}\p{N}\P{ASCII}]{1,2}$/u.test(word)) return true
  if (/\P{ASCII}/u.test(word)) return log !== undefined && /^[\p{L}\p{M}]+$/u.test(word) && !sharesLetters(word, log)
  const name = word.replaceAll(FORMAT_VERSION, 'version').replace(SEQ_BEFORE_KEYS, '')
  if (!PLAIN_NAME.test(name)) return false
  const parts = wordsOfName(name.replace(/'[st]$/, ''))
  // Usual words can still be joined into a password.
  if (parts.length > 1 && !word.includes('/') && log?.has(word)) return false
  const unusual = parts.filter((part) => !isErrorWord(part))
  if (unusual.length === 0) return true
  return log !== undefined && isName(name.replaceAll(/['>]/g, '')) && !unusual.some((part) => log.has(part))
}

/** Chinese has no spaces, so a quotation may start anywhere in a run of letters. */
function sharesLetters(word: string, log: LogText): boolean {
  const letters = Array.from(word)
  return letters.some(
    (letter, index) => (index > 0 || letters.length === 1) && log.has((letters[index - 1] ?? '') + letter),
  )
}

/** Usual words are the log's too where it has three of them in that order, or has one beside a hidden word. */
function hidePhrases(words: Word[], log: LogText): void {
  const phrases = words.flatMap((_, index) => {
    const pair = words.slice(index, index + 2)
    const length = pair.every(({ isShown }) => isShown) ? 3 : 2
    const phrase = words.slice(index, index + length)
    return phrase.length === length && log.has(phrase.map(({ text }) => text).join(' ')) ? phrase : []
  })
  for (const word of phrases) word.isShown = false
}
