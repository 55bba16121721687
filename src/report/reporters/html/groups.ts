// The sets of results that buttons stand for. A button lists exactly the results that were counted beside it.

import type { Result } from '../../model.ts'
import { type Markup, markup } from './markup.ts'

export class Groups {
  private readonly keys = new Map<Result, string>()
  private made = 0

  button(label: string, results: readonly Result[]): Markup {
    const key = String(++this.made)
    for (const result of results) this.keys.set(result, `${this.keysOf(result)} ${key}`.trimStart())
    return markup`<button type="button" data-group="${key}">${label}</button>`
  }

  /** Of the buttons made so far. */
  keysOf(result: Result): string {
    return this.keys.get(result) ?? ''
  }
}
