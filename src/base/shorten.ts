// Bounds the length of a value that a message quotes.

/** Stands where text was left out, for its length or for privacy. */
export const OMITTED = '…'

/** Never cuts a surrogate pair in two. */
export function shorten(text: string, longest = 160): string {
  return text.length > longest ? text.slice(0, longest).replace(/[\uD800-\uDBFF]$/, '') + OMITTED : text
}
