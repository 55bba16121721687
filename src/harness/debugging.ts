// Whether a person is debugging checks in this process. Nothing is then timed, and what a provider prints is shown at once.

/** In the environment, since the adapter may import another copy of this package. */
const VARIABLE = 'DSH_CONFORMANCE_DEBUGGING'

export function isDebugging(): boolean {
  return process.env[VARIABLE] !== undefined
}

/** Gives the function that ends it. */
export function beginDebugging(): () => void {
  // The second has our loader of TypeScript write source maps.
  const unset = [VARIABLE, 'JITI_SOURCE_MAPS'].filter((name) => process.env[name] === undefined)
  for (const name of unset) process.env[name] = '1'
  return () => unset.forEach((name) => delete process.env[name])
}

export function trace(line: string): void {
  process.stderr.write(`${line}\n`)
}
