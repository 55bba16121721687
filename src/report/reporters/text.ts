// Makes text from logs and providers safe to show, and spells the small things that every reporter shows.

import type { Finding } from '../model.ts'

// Controls, line separators, direction overrides, and what XML cannot hold: lone surrogates and two non-characters.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\uFFFE\uFFFF]/gu

/** One line with every unprintable character spelled as an escape. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

/** Keeps the line breaks of a diff or a provider's standard error. */
export function printableLines(text: string): string[] {
  return text.trimEnd().replaceAll('\t', '  ').split(/\r?\n/).map(printable)
}

/** GitHub Actions obeys such text wherever a step prints it. */
export function withoutWorkflowCommands(text: string): string {
  return text.replace(/^( *):(?=:)/gm, '$1\\u003a').replaceAll('##[', '##\\u005b')
}

/** Text for an element or a quoted attribute of XML or HTML. */
export function escapeMarkup(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
}

export function count(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ',')
}

export function plural(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`
}

/** `file:line:column`, which terminals and editors can open. */
export function formatLocation({ file, line, column }: Finding): string | undefined {
  if (file === undefined) return line === undefined ? undefined : `line ${line}`
  return [file, line, line && column].filter((part) => part !== undefined).join(':')
}
