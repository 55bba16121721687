// Makes parsed JSON safe to share between readers.

/** In place, to any depth. */
export function freezeDeep<Value extends object>(value: Value): Value {
  const pending: object[] = [value]
  function keep(member: unknown): void {
    if (typeof member === 'object' && member !== null) pending.push(member)
  }
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (Array.isArray(next)) for (let index = 0; index < next.length; index++) keep(next[index])
    else for (const key in next) if (Object.hasOwn(next, key)) keep((next as Record<string, unknown>)[key])
    Object.freeze(next)
  }
  return value
}
