// A target as a user writes it: on the command line, in a config or in a call.

/** Such as `0.2.2` or `0.2.3-alpha.2`. Without a suffix it stands for the last build with that number. */
export type DshRelease = `${number}.${number}.${string}`

/** A format version, a DSH release or `latest`. */
export type TargetOption = number | DshRelease | 'latest'

export function isRelease(text: unknown): text is DshRelease {
  return typeof text === 'string' && /^\d{1,4}\.\d{1,4}\.\d{1,4}(-[a-z\d][a-z\d.-]{0,40})?$/.test(text)
}

export const TARGET_FORMS = 'a format version such as 4, a DSH release such as "0.2.2", or "latest"'

export function isTargetOption(value: unknown): value is TargetOption {
  return value === 'latest' || isRelease(value) || (Number.isSafeInteger(value) && (value as number) >= 0)
}

/** Also takes a number as text, and a `v` before a number or release. Nothing for what is no target. */
export function parseTarget(written: unknown): TargetOption | undefined {
  const bare = typeof written === 'string' ? written.replace(/^v(?=\d)/, '') : written
  const value = typeof bare === 'string' && /^\d+$/.test(bare) ? Number(bare) : bare
  return isTargetOption(value) ? value : undefined
}
