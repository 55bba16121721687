// Runs a checkout's sources. It need not be installed: a package that is missing gets a stand-in, and whatever comes
// from one is known for that.

import { importModule, type ModuleExports } from '../../project/modules.ts'
import { Unusable } from './check.ts'
import type { Checkout } from './checkout.ts'
import { problem } from './codes.ts'

export interface LoadedSource {
  exports: ModuleExports
  /** The packages that were stood in for. */
  missing: string[]
}

/** Has every member, and gives itself for every call. It is no promise, and iterates as one item: itself. */
export const STAND_IN: unknown = new Proxy(function () {}, {
  get(_target, key) {
    if (key === Symbol.iterator) return () => [STAND_IN].values()
    if (key === Symbol.toPrimitive) return () => Number.NaN
    return key === 'then' || typeof key === 'symbol' ? undefined : STAND_IN
  },
  apply: () => STAND_IN,
  construct: () => STAND_IN as object,
})

/** A module that does not load is `Unusable`. */
export async function importSource(checkout: Checkout, path: string, missing: string[] = []): Promise<LoadedSource> {
  const { root } = checkout
  const standIns = missing.length > 0 ? Object.fromEntries(missing.map((name) => [name, STAND_IN])) : undefined
  try {
    return { exports: await importModule(`./${path}`, { cwd: root, role: 'source', sources: true, standIns }), missing }
  } catch (error) {
    const name = missingPackage((error as Error).cause)
    if (name !== undefined && !missing.includes(name)) return importSource(checkout, path, [...missing, name])
    if (missing.length > 0) throw notJudged(missing, path)
    throw new Unusable(problem('edge-export-mismatch', (error as Error).message.split(root).join('.'), path))
  }
}

export function notJudged(missing: readonly string[], file: string): Unusable {
  const message = `the sources cannot be judged without ${missing.join(', ')}, which they import`
  return new Unusable(problem('sources-not-judged', message, file))
}

/** Node's code says that a module is missing. Only its message says which. */
function missingPackage(cause: unknown): string | undefined {
  const { code, message } = Object(cause)
  return code === 'MODULE_NOT_FOUND' || code === 'ERR_MODULE_NOT_FOUND'
    ? /^[^']*'([@\w][^':]*)'/.exec(message)?.[1]
    : undefined
}
