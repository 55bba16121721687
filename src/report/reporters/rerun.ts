// The command that repeats one result, quoted for the user's shell.

import type { Report } from '../model.ts'
import { printable } from './text.ts'

export function rerunCommand(
  report: Report,
  id: string,
  launcher: readonly string[],
  platform = process.platform,
): string {
  const args = report.args ?? [report.command]
  const end = args.includes('--') ? args.indexOf('--') : args.length
  const only = id.startsWith('-') ? [`--only=${id}`] : ['--only', id]
  return shellCommand([...launcher, ...args.toSpliced(end, 0, ...only)], platform)
}

export function shellCommand(words: readonly string[], platform = process.platform): string {
  return words.map(platform === 'win32' ? quoteForWindows : quoteForPosix).join(' ')
}

function quoteForPosix(word: string): string {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word)) return word
  if (printable(word) === word) return `'${word.replaceAll("'", `'\\''`)}'`
  // Only this form can spell a character that must not reach the terminal.
  return `$'${printable(word.replace(/[\\']/g, '\\$&'))}'`
}

/**
 * Double quotes serve both shells, unless the word holds something that one of them expands there: then
 * PowerShell's own.
 */
function quoteForWindows(word: string): string {
  if (/^[\w+=:./\\-]+$/.test(word)) return word
  const text = printable(word)
  return /["$`%\u201C-\u201E]|\\$/.test(text) ? `'${text.replace(/['\u2018-\u201B]/g, '$&$&')}'` : `"${text}"`
}
