// Cleaning up that an interrupted process must wait for, such as stopping a container that a run has started.

const running = new Set<Promise<unknown>>()

/** `cleanup` must have a time limit of its own. */
export function holdExitFor<Value>(cleanup: Promise<Value>): Promise<Value> {
  running.add(cleanup)
  return cleanup.finally(() => running.delete(cleanup))
}

export async function cleanupsDone(): Promise<void> {
  await Promise.allSettled(running)
}
