// What a caller may do with a value that is its own.

export const SCRIBBLED = 'changedByTheCaller'

/** Changes every array and object within it. A later read then shows whether the provider has kept hold of any. */
export function scribble(value: unknown): void {
  if (typeof value !== 'object' || value === null) return
  for (const member of Object.values(value)) scribble(member)
  Reflect.set(value, Array.isArray(value) ? 'length' : SCRIBBLED, 0)
}
