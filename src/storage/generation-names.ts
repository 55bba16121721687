// The canonical file name of each format version.

export function generationName(version: number): string {
  return version === 0 ? 'session.jsonl' : `session.v${version}.jsonl`
}

/** Nothing for any name that is not canonical, such as `session.v01.jsonl`. */
export function parseGenerationName(name: string): number | undefined {
  const match = /^session(?:\.v([1-9]\d*))?\.jsonl$/.exec(name)
  const version = match ? Number(match[1] ?? 0) : undefined
  return Number.isSafeInteger(version) ? version : undefined
}
