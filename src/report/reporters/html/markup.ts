// HTML from templates in which every value is text, unless it is itself the result of a template.

import { escapeMarkup, printableLines } from '../text.ts'

export class Markup {
  readonly source: string

  constructor(source: string) {
    this.source = source
  }
}

export type Content = Markup | string | number | false | undefined | readonly Content[]

export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, index) => part.replace(/\n\s*/g, '') + render(values[index])).join(''))
}

function render(content: Content): string {
  if (content === undefined || content === false) return ''
  if (content instanceof Markup) return content.source
  if (typeof content === 'object') return content.map(render).join('')
  return escapeMarkup(printableLines(String(content)).join('\n'))
}
