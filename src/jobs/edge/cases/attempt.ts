// Calling code that is under test, which refuses by throwing.

import { watched } from '../../../base/threads/watch.ts'

export type Tried<Value> = { value: Value; error?: undefined } | { value?: undefined; error: Error }

export function attempt<Value>(call: () => Value, timeouts?: number): Tried<Value> {
  try {
    return { value: watched('The edge', call, timeouts) }
  } catch (thrown) {
    return { error: thrown instanceof Error ? thrown : new Error(String(thrown)) }
  }
}
