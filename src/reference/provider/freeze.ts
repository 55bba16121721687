// Makes parsed JSON safe to share between readers.

/** In place, to any depth. */
export function freezeDeep<Value extends object>(value: Value): Value {
  const pending: object[] = [value]
  for (let next = pending.pop(); next; next = pending.pop()) {
    for (const member of Array.isArray(next) ? next : Object.values(next)) {
      if (typeof member === 'object' && member !== null) pending.push(member as object)
    }
    Object.freeze(next)
  }
  return value
}
