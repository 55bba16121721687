// Paths, alike on every system.

import { dirname, relative, resolve, sep } from 'node:path'

/** `directory` itself, then each parent up to the root. */
export function* ancestors(directory: string): Generator<string> {
  let current = resolve(directory)
  yield current
  while (current !== dirname(current)) yield (current = dirname(current))
}

/** The relative path, written with `/` as ids and messages have it. */
export function slashPath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, '/')
}

/** Whether an absolute path is `folder` itself, or below it. */
export function isWithin(path: string, folder: string): boolean {
  return `${path}${sep}`.startsWith(folder.endsWith(sep) ? folder : folder + sep)
}
