// Where in a provider's code something was opened, in words that are the same on every machine.

/** Such as `pg/lib/connection.js:42` or `provider.ts:7`: the nearest code outside Node that led to this call of `callee`. */
export function callerOf(callee: (...args: never[]) => unknown): string {
  const trace = { stack: '' }
  Error.captureStackTrace(trace, callee)
  const frame = trace.stack
    .split('\n')
    .find((line) => /[/\\].*:\d+:\d+\)?$/.test(line) && !/node:|followInterval/.test(line))
  const path = frame?.replaceAll('\\', '/').replace(/:\d+\)?$/, '')
  return path?.replace(/.*\/node_modules\/|.*\//, '') ?? 'an unknown place'
}
