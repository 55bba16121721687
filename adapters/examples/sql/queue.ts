// Runs tasks one after another, in the order given.

export function createQueue(): <T>(task: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve()
  return (task) => {
    const result = last.then(task)
    // A failure belongs to the caller of that task, not to the next.
    last = result.catch(() => {})
    return result
  }
}
