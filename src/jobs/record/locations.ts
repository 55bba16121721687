// Finds one recording's ids and paths inside the text that it keeps.

import { projectKey } from '../../logs/bytes/layout.ts'
import { CWD_TOKEN } from '../gate/fixtures/materialize.ts'
import { anyOf, distinctiveWordsIn, homeOf, isBelow, isDistinctive, pathHeadsIn, pathsIn, uuidsIn } from './patterns.ts'
import { replacementsOf, type Span, spansOf } from './spans.ts'
import type { Tokens } from './tokens.ts'

export class Locations {
  private readonly tokens: Tokens
  private readonly paths = new Set<string>()
  /** The lengths of the paths that go on after their head, by that head. Only knowing one tells where it ends. */
  private readonly irregularLengths = new Map<string, Set<number>>()
  /** Folders and session ids, which are found inside any text. */
  private readonly literals = new Map<string, string>()
  private literalPattern?: RegExp
  private cwd?: string

  constructor(tokens: Tokens, sessionIds: readonly string[]) {
    this.tokens = tokens
    for (const id of sessionIds.filter(isDistinctive)) this.addLiteral(id, tokens.of(id, 'session'))
  }

  /** The first is the scenario's working directory. Returns what a header says instead of `cwd`. */
  addWorkingDirectory(cwd: string): string {
    const folder = cwd.replace(/[\\/]+$/, '')
    if (this.cwd === undefined) this.addFolder((this.cwd = folder), CWD_TOKEN)
    // A root holds everything, and what follows it would still tell where the session ran.
    const isInside = this.cwd === folder || (this.literals.has(this.cwd) && isBelow(folder, this.cwd))
    if (isInside) return CWD_TOKEN + folder.slice(this.cwd.length).replaceAll('\\', '/')
    const token = this.literals.get(folder) ?? `${CWD_TOKEN}/elsewhere-${this.tokens.count('cwd')}`
    this.addFolder(folder, token)
    return token
  }

  /** Learns the absolute paths in a string that is not message text, so that they are replaced wherever they occur. */
  addPathsIn(text: string): void {
    const paths = pathsIn(text)
    if (paths.length === 0) return
    // A name that ends in a bracket makes what follows it look like a path of its own.
    const workingEnds = new Set(this.literalsIn(text).flatMap((span) => (this.isWorking(span) ? span.end : [])))
    for (const { text: path, start } of paths) {
      const [known] = this.literalsIn(path)
      if (workingEnds.has(start) || (known && this.isWorking(known) && isBelow(path, known.text))) continue
      for (const spelling of new Set([path, path.replaceAll('\\', '\\\\')])) this.addPath(spelling)
      this.addHomeOf(path)
    }
  }

  /** In message text a path may be part of what is said, but a home directory names a person. */
  addHomesIn(text: string): void {
    for (const { text: path } of pathHeadsIn(text)) this.addHomeOf(path)
  }

  /** Each span with its token as its text: in order, and without overlap. A UUID is an id wherever it stands. */
  replacementsIn(text: string): Span[] {
    const candidates = [
      ...this.literalsIn(text),
      ...[...pathsIn(text), ...this.irregularPathsIn(text)].filter((path) => this.paths.has(path.text)),
      ...distinctiveWordsIn(text).filter((word) => this.tokens.has(word.text)),
      ...uuidsIn(text),
    ]
    return replacementsOf(candidates, (found) => this.tokenFor(found))
  }

  private addPath(path: string): void {
    this.paths.add(path)
    const [head] = pathHeadsIn(path)
    if (!head || head.text === path) return
    this.irregularLengths.set(head.text, (this.irregularLengths.get(head.text) ?? new Set<number>()).add(path.length))
  }

  private irregularPathsIn(text: string): Span[] {
    return (this.irregularLengths.size > 0 ? pathHeadsIn(text) : []).flatMap(({ start, text: head }) =>
      [...(this.irregularLengths.get(head) ?? [])]
        .map((length) => start + length)
        .filter((end) => end <= text.length && !/[\p{L}\p{N}]/u.test(text.charAt(end)))
        .map((end) => ({ start, end, text: text.slice(start, end) })),
    )
  }

  private isWorking({ text }: Span): boolean {
    return this.literals.get(text)!.startsWith(CWD_TOKEN)
  }

  private tokenFor(found: string): string {
    if (this.paths.has(found)) return this.tokens.of(found, 'path')
    return this.literals.get(found) ?? this.tokens.of(found, 'id')
  }

  private literalsIn(text: string): Span[] {
    return spansOf((this.literalPattern ??= anyOf(this.literals.keys())), text)
  }

  private addFolder(folder: string, token: string): void {
    // A root alone would match every path.
    if (this.literals.has(folder) || !/[\\/]./.test(folder)) return
    const escaped = folder.replaceAll('\\', '\\\\')
    const slashed = folder.replaceAll('\\', '/')
    const spellings = [folder, escaped, escaped.replaceAll('\\', '\\\\'), slashed, slashed.replaceAll(' ', '%20')]
    for (const spelling of [...spellings, projectKey(folder)]) this.addLiteral(spelling, token)
    this.addHomeOf(folder)
  }

  private addHomeOf(path: string): void {
    const home = homeOf(path)
    if (home !== undefined) this.addFolder(home, '{{home}}')
  }

  private addLiteral(text: string, token: string): void {
    this.literals.set(text, token)
    this.literalPattern = undefined
  }
}
