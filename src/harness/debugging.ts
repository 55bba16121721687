// Whether a person is debugging checks in this process. Nothing is then timed, and what a provider prints is shown at once.

/** In the environment, since the adapter may import another copy of this package. */
const VARIABLE = 'DSH_CONFORMANCE_DEBUGGING'
/** For our loader of TypeScript. Its cache adds a comment to the line of the map, which a debugger then ignores. */
const SOURCE_MAPS = { JITI_SOURCE_MAPS: 'true', JITI_FS_CACHE: 'false' }

export function isDebugging(): boolean {
  return process.env[VARIABLE] !== undefined
}

/** Gives the function that ends it. */
export function beginDebugging(): () => void {
  const unset = Object.entries({ [VARIABLE]: '1', ...SOURCE_MAPS }).filter(([name]) => process.env[name] === undefined)
  for (const [name, value] of unset) process.env[name] = value
  return () => unset.forEach(([name]) => delete process.env[name])
}

export function trace(line: string): void {
  process.stderr.write(`${line}\n`)
}
