// Takes what is random out of paths, so that a failing run gives the same report each time.

/** A UUID, a run of hexadecimal digits, or a word with a digit in it, such as a process id, but no escape or version. */
const RANDOM =
  /(?<![~\da-z])(?!v\d+\.jsonl)(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{6,}|(?=[a-z]*\d)[\da-z]{4,})/gi
const LAST_SEGMENT = /[^/\\]*$/
const IN_SCRATCH = /[^\s'"(]*dsh-conformance-\w{6}[/\\]+check-\w{6}([^\s'")]*)/g

/** With `*` for each part of the file's name that may have been drawn for a temporary file. */
export function repeatablePath(path: string): string {
  return path.replace(LAST_SEGMENT, (name) => name.replace(RANDOM, '*'))
}

/** Likewise for each path in the text that lies in a check's directory, which becomes `<check>`. */
export function repeatableText(text: string): string {
  return text.replace(IN_SCRATCH, (_, below: string) => `<check>${repeatablePath(below)}`)
}
