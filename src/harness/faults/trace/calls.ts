// Reads what `strace -f -y -xx` writes. Every string and path there is hexadecimal, so none can look like syntax.

import { pathFromBytes } from '../crash/names.ts'

export interface SystemCall {
  thread: number
  name: string
  /** As printed. */
  args: string[]
  /** Absent if the call failed, or never returned. */
  result?: number
  /** The file behind the descriptor that it returned. */
  opened?: string
  error?: string
  /** strace made it fail, or held its thread once it was done. */
  injected: boolean
  /** Where in the trace it began and returned. Calls of other threads may lie between. */
  began: number
  ended: number
}

const LINE = /^(\d+) +(?:<\.\.\. (\w+) resumed>|(\w+)\()(.*)$/gm
const UNFINISHED = ' <unfinished ...>'
const RETURN = /^(.*)\) += (\?|-?\w+)(.*)$/

/** In the order in which they began. A call that never returned has ended at infinity. */
export function readCalls(trace: string): SystemCall[] {
  const calls: SystemCall[] = []
  const unfinished = new Map<number, { call: SystemCall; text: string }>()
  for (const { 1: id, 2: resumed, 3: name, 4: rest = '', index } of trace.matchAll(LINE)) {
    const thread = Number(id)
    const earlier = resumed ? unfinished.get(thread) : undefined
    if (resumed && !earlier) continue
    const call = earlier?.call ?? { thread, name: name!, args: [], injected: false, began: index, ended: Infinity }
    if (!earlier) calls.push(call)
    const text = (earlier?.text ?? '') + rest.replace(UNFINISHED, '')
    const [, args = text, result = '?', remark = ''] = RETURN.exec(text) ?? []
    call.args = splitArguments(args)
    unfinished.set(thread, { call, text })
    call.error = /^ (E[A-Z\d_]+)/.exec(remark)?.[1]
    if (result === '?' && !call.error) continue
    call.ended = index
    call.injected = /\((INJECTED|DELAYED)/.test(remark)
    if (!call.error) Object.assign(call, { result: Number(result), opened: fileOf(remark) })
  }
  return calls
}

/** The file behind a descriptor such as `3<...>`. A pipe or a socket gives words that are no absolute path. */
export function fileOf(descriptor = ''): string | undefined {
  const escaped = /<((?:\\x[\da-f]{2})+)/.exec(descriptor)?.[1]
  return escaped && pathFromBytes(unescaped(escaped))
}

/** The bytes of a string, or of all the strings in an array of them. */
export function bytesOf(argument = ''): Buffer {
  return Buffer.concat(argument.split('"').flatMap((part, at) => (at % 2 ? [unescaped(part)] : [])))
}

function unescaped(text: string): Buffer {
  return Buffer.from(text.replaceAll('\\x', ''), 'hex')
}

function splitArguments(text: string): string[] {
  const args: string[] = []
  let [depth, start] = [0, 0]
  for (const { 0: mark, index } of text.matchAll(/[,[\]{}()]/g)) {
    if (mark !== ',') depth += '[{('.includes(mark) ? 1 : -1
    else if (depth === 0) {
      args.push(text.slice(start, index).trim())
      start = index + 1
    }
  }
  return [...args, text.slice(start).trim()]
}
