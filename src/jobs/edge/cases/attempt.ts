// Calling code that is under test, which refuses by throwing.

export type Tried<Value> = { value: Value; error?: undefined } | { value?: undefined; error: Error }

export function attempt<Value>(call: () => Value): Tried<Value> {
  try {
    return { value: call() }
  } catch (thrown) {
    return { error: thrown instanceof Error ? thrown : new Error(String(thrown)) }
  }
}
