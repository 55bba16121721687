// Parts of a text, and their replacement in a text that a stream has cut into pieces.

export interface Span {
  start: number
  end: number
  text: string
}

/** `pattern` is global and matches no empty text. `matchAll` would copy it for each text, at a cost of its length. */
export function spansOf(pattern: RegExp, text: string): Span[] {
  const spans: Span[] = []
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    spans.push({ start: match.index, end: pattern.lastIndex, text: match[0] })
  }
  return spans
}

/** Replacements that cover all the spans, in order and without overlap. */
export function replacementsOf(spans: Span[], tokenFor: (found: string) => string): Span[] {
  let end = 0
  return spans
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .flatMap((span) => {
      if (span.end <= end) return []
      const start = Math.max(span.start, end)
      end = span.end
      return { start, end, text: tokenFor(span.text) }
    })
}

export function joined(pieces: readonly string[]): string {
  return pieces.length === 1 ? pieces[0]! : pieces.join('')
}

/** Applies replacements, given in order, to the joined pieces. Each lands in the piece where it starts. */
export function replaceIn(pieces: string[], replacements: readonly Span[]): string[] {
  if (replacements.length === 0) return pieces
  const whole = pieces.join('')
  let pieceEnd = 0
  let copied = 0
  let next = 0
  return pieces.map(({ length }) => {
    pieceEnd += length
    const parts: string[] = []
    for (let each = replacements[next]; each && each.start < pieceEnd; each = replacements[++next]) {
      parts.push(whole.slice(copied, each.start), each.text)
      copied = each.end
    }
    parts.push(whole.slice(copied, pieceEnd))
    copied = Math.max(copied, pieceEnd)
    return parts.join('')
  })
}

/** Cuts `text` evenly into as many pieces. Nothing of the old lengths is left, but an empty piece stays empty. */
export function spreadOver(pieces: string[], text: string): string[] {
  if (pieces.length === 1) return [pieces[0]! && text]
  const filled = pieces.filter(Boolean).length
  const cut = (count: number): number => Math.ceil((count * text.length) / filled)
  let done = 0
  return pieces.map((piece) => piece && text.slice(cut(done), cut(++done)))
}
