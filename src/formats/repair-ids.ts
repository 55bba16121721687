// The ids that DSH gives the result of a call that never started: a prefix, the call's id, and a seq of any generation.

export const FORK_RESULT = 'forked-tool-result-'

/** The seq in the id of the result that a crash repair wrote, or nothing for any other id. */
export function repairSeq(id: unknown, callId: string): number | undefined {
  return seqAfter(`interrupted-tool-result-${callId}-`, id)
}

/** The same for the result that a fork wrote. */
export function forkResultSeq(id: unknown, callId: string): number | undefined {
  return seqAfter(`${FORK_RESULT}${callId}-`, id)
}

function seqAfter(prefix: string, id: unknown): number | undefined {
  if (typeof id !== 'string' || !id.startsWith(prefix)) return undefined
  const suffix = id.slice(prefix.length)
  return /^(0|[1-9]\d*)$/.test(suffix) && Number.isSafeInteger(Number(suffix)) ? Number(suffix) : undefined
}
