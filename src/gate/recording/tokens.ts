// The tokens that stand for one recording's ids and paths, and where in a text those occur.

import { projectKey } from '../../storage/layout.ts'
import { CWD_TOKEN } from '../fixtures/materialize.ts'
import type { Replacement } from './strings.ts'

const NAME = String.raw`[\p{L}\p{N}_.@~+%-]*[\p{L}\p{N}_~+-]`
/** One backslash, or as many as nested JSON turns it into. */
const SEPARATOR = String.raw`(?:/|\\{1,8})`
const PATH_ROOT = String.raw`(?<![\p{L}\p{N}_.~}/\\-])(?:/|[A-Za-z]:${SEPARATOR}|\\{2,8})|(?<=file://|\\[nt])/`
const ABSOLUTE_PATH = String.raw`(?:${PATH_ROOT})${NAME}(?:${SEPARATOR}${NAME})+`
const WHOLE_PATH = /^(?:\/|[A-Za-z]:[\\/]|\\\\)[^\n\\/]+[\\/][^\n]+$/
const HOME = /^(?:\/home\/[^/]+|\/Users\/[^/]+|\/root(?=\/|$)|[A-Za-z]:[\\/]Users[\\/][^\\/]+)/
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi
const WORD = /(?:(?<=\\[nt])|(?<![\w-]|\\(?=[nt])))[\w-]{8,}/g

export class Tokens {
  private readonly byValue = new Map<string, string>()
  private readonly counts = new Map<string, number>()
  /** Folders and session ids. They are found inside any text, longest first. */
  private readonly literals = new Map<string, string>()
  private literalPattern?: RegExp

  /** Numbered from 1 for each kind, in the order asked for. A value keeps its first token. */
  of(value: string, kind: string): string {
    const token = this.byValue.get(value) ?? this.next(kind)
    this.byValue.set(value, token)
    return token
  }

  addSession(id: string): void {
    const token = this.of(id, 'session')
    if (isDistinctive(id)) this.addLiteral(id, token)
  }

  /** The first is the scenario's working directory. Returns what a header says instead of `cwd`. */
  addWorkingDirectory(cwd: string): string {
    const folder = cwd.replace(/[\\/]+$/, '')
    const [inside] = [...this.literals].filter(([known, token]) => token === CWD_TOKEN && isBelow(folder, known))
    if (inside) return CWD_TOKEN + folder.slice(inside[0].length).replaceAll('\\', '/')
    const count = this.count('cwd')
    const token = this.literals.get(folder) ?? (count === 1 ? CWD_TOKEN : `${CWD_TOKEN}/elsewhere-${count - 1}`)
    this.addFolder(folder, token)
    return token
  }

  /** Learns the absolute paths in a string that is not message text, so that they are replaced wherever they occur. */
  addPathsIn(text: string): void {
    for (const path of pathsIn(text)) {
      const [first] = this.literalsIn(path.text)
      if (first?.start === 0 && first.text.startsWith(CWD_TOKEN) && isBelow(path.text, path.text.slice(0, first.end)))
        continue
      this.addHome(path.text)
      this.of(path.text, 'path')
    }
  }

  /** In order, and without overlap. A UUID is an id wherever it stands. */
  replacementsIn(text: string): Replacement[] {
    const known = [...pathsIn(text), ...matches(text, WORD).filter((word) => isDistinctive(word.text))]
    const candidates = [
      ...known.flatMap((found) => (this.byValue.has(found.text) ? { ...found, text: this.of(found.text, 'id') } : [])),
      ...this.literalsIn(text),
      ...matches(text, UUID).map((found) => ({ ...found, isNew: true })),
    ].sort((a, b) => a.start - b.start || b.end - a.end)
    let end = 0
    return candidates.flatMap((found) => {
      if (found.start < end) return []
      end = found.end
      return 'isNew' in found ? { ...found, text: this.of(found.text, 'id') } : found
    })
  }

  private literalsIn(text: string): Replacement[] {
    const alternatives = (): string[] => [...this.literals.keys()].sort((a, b) => b.length - a.length).map(literal)
    this.literalPattern ??= new RegExp(`(?:${[...alternatives(), '(?!)'].join('|')})(?![A-Za-z0-9])`, 'g')
    return matches(text, this.literalPattern).map((found) => ({ ...found, text: this.literals.get(found.text)! }))
  }

  private addFolder(folder: string, token: string): void {
    this.addHome(folder, token)
    // A root alone would match every path.
    if (!/[\\/]./.test(folder)) return
    const escaped = folder.replaceAll('\\', '\\\\')
    const slashed = folder.replaceAll('\\', '/')
    const spellings = [folder, escaped, escaped.replaceAll('\\', '\\\\'), slashed, slashed.replaceAll(' ', '%20')]
    for (const spelling of [...spellings, projectKey(folder)]) this.addLiteral(spelling, token)
  }

  private addHome(path: string, token?: string): void {
    const home = HOME.exec(path)?.[0]
    if (home !== undefined && !(token && home === path)) this.addFolder(home, '{{home}}')
  }

  private addLiteral(text: string, token: string): void {
    if (this.literals.has(text)) return
    this.literals.set(text, token)
    this.literalPattern = undefined
  }

  private next(kind: string): string {
    return `{{${kind}:${this.count(kind)}}}`
  }

  private count(kind: string): number {
    const count = (this.counts.get(kind) ?? 0) + 1
    this.counts.set(kind, count)
    return count
  }
}

/** A short or wordlike id is replaced only where it stands as an id: elsewhere it may be an ordinary word. */
function isDistinctive(id: string): boolean {
  return id.length >= 8 && /\d/.test(id)
}

function isBelow(path: string, folder: string): boolean {
  return path.startsWith(folder) && /^$|^[\\/]/.test(path.slice(folder.length))
}

const ABSOLUTE_PATHS = new RegExp(ABSOLUTE_PATH, 'gu')

/** A string that is nothing but a path may have spaces in it. */
function pathsIn(text: string): Replacement[] {
  return WHOLE_PATH.test(text) ? [{ start: 0, end: text.length, text }] : matches(text, ABSOLUTE_PATHS)
}

function matches(text: string, pattern: RegExp): Replacement[] {
  return Array.from(text.matchAll(pattern), ({ 0: found, index }) => ({
    start: index,
    end: index + found.length,
    text: found,
  }))
}

/** A pattern for the text where it starts a name, so that `/app` is not found in `src/app`. */
function literal(text: string): string {
  const boundary = text.startsWith('/') ? String.raw`(?:(?<![\w.])|(?<=\\[nt]))` : ''
  return boundary + text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')
}
