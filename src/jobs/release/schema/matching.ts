// Bipartite matching, by augmenting paths.

/** Gives each of the left items a right item of its own from among its candidates, if that is possible. */
export function pairUp(
  left: readonly number[],
  candidatesOf: (item: number) => readonly number[],
): [number, number][] | undefined {
  const holders = new Map<number, number>()
  const claim = (item: number, asked: Set<number>): boolean => {
    const won = candidatesOf(item).find((candidate) => {
      if (asked.has(candidate)) return false
      asked.add(candidate)
      const holder = holders.get(candidate)
      return holder === undefined || claim(holder, asked)
    })
    if (won !== undefined) holders.set(won, item)
    return won !== undefined
  }
  if (!left.every((item) => claim(item, new Set()))) return undefined
  return [...holders].map(([right, item]): [number, number] => [item, right]).toSorted(([a], [b]) => a - b)
}
