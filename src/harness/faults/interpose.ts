// Permanent wrappers around the promise, callback and synchronous forms of `node:fs`. Streams are built on these.
// They must be in place before a provider is imported, because it may copy the functions as it loads.

import fs from 'node:fs'
import type { FileHandle } from 'node:fs/promises'
import { syncBuiltinESMExports } from 'node:module'
import { sep } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { noteSystemError } from '../machine.ts'
import { descriptorOf, halved, openFiles, operations, pathOf, readFlags, stepOf, withOwnData } from './calls.ts'
import type { Operation, IoStep } from './step.ts'

type Fn = (this: unknown, ...args: unknown[]) => unknown

/** A call that was held back. Each function gives its result, or for an asynchronous call a promise of it. */
export interface HeldCall {
  step: IoStep
  proceed(): unknown
  proceedHalfway(): unknown
}

export interface Interceptor {
  /** The step in the interceptor's own spelling of paths, if it wants it. */
  wanted(step: IoStep): IoStep | undefined
  /** Makes the call, or fails in its place. Gives the result, or for an asynchronous call a promise of it. */
  intercept(call: HeldCall): unknown
}

let interceptor: Interceptor | undefined
/** Above zero while Node's own code runs for a call that already has its step. */
let depth = 0
let disposable: string | undefined

export function setInterceptor(next: Interceptor | undefined): void {
  interceptor = next
}

/**
 * Syncs below this directory are recorded but not made: nothing in it has to outlast a real power cut.
 * On Windows they are made, since it refuses to sync a directory, or a file that is open only for reading.
 */
export function omitSyncsBelow(directory: string): void {
  disposable = process.platform === 'win32' ? undefined : directory + sep
}

/** Call once per process. */
export function interpose(): void {
  for (const [name, operation] of Object.entries(operations)) {
    replace(fs, name, (original) => callbackForm(name, operation, original))
    replace(fs, `${name}Sync`, (original) => directForm(name, operation, original, true))
    replace(fs.promises, name, (original) => directForm(name, operation, original, false))
  }
  replace(fs, 'writeFileSync', withoutFastPath)
  replace(fs.promises, 'writeFile', (original) => throughHandle('writeFile', 'w', original))
  replace(fs.promises, 'appendFile', (original) => throughHandle('appendFile', 'a', original))
  syncBuiltinESMExports()
}

function replace(owner: object, name: string, wrap: (original: Fn) => Fn): void {
  const original = Reflect.get(owner, name) as Fn | undefined
  if (!original) return
  // Members such as `realpath.native` and the hints for `util.promisify` live on the function.
  Reflect.set(owner, name, Object.defineProperties(wrap(noting(original)), Object.getOwnPropertyDescriptors(original)))
}

/** Only here is an error sure to be the system's: no trap has replaced it yet, and no provider has hidden it. */
function noting(original: Fn): Fn {
  const noteAndThrow = (error: unknown): never => {
    noteSystemError(error)
    throw error
  }
  return function (...args) {
    const callback = args.at(-1)
    if (typeof callback === 'function') {
      args[args.length - 1] = (error: unknown, ...values: unknown[]) => {
        noteSystemError(error)
        callback(error, ...values)
      }
    }
    try {
      const result = original.apply(this, args)
      return result instanceof Promise ? result.catch(noteAndThrow) : result
    } catch (error) {
      return noteAndThrow(error)
    }
  }
}

/** Runs one call. `args` starts with its target, and `invoke` makes it with such arguments. */
function dispatch(name: string, operation: Operation, args: unknown[], synchronous: boolean, invoke: Fn): unknown {
  if (operation === 'sync' && disposable && pathOf(args[0])?.startsWith(disposable)) {
    invoke = synchronous ? () => undefined : () => setImmediate()
  }
  const watcher = depth === 0 ? interceptor : undefined
  const taken = watcher && stepOf(operation, args, synchronous)
  const step = taken && watcher.wanted(taken)
  if (operation === 'close') openFiles.delete(descriptorOf(args[0]) ?? -1)
  if (!step) return invoke(...args)

  if (operation === 'write') step.mayBeShort = name === 'write' || name === 'writev'
  const result = watcher.intercept({
    step,
    proceed: () => nested(invoke, args),
    proceedHalfway: () => withOwnData(nested(invoke, [args[0], ...halved(name, args.slice(1))]), args[1]),
  })
  if (operation !== 'write' || !openFiles.get(step.descriptor ?? -1)?.syncsWrites) return result

  const sync = { ...step, operation: 'sync', mutates: false, mayBeShort: false, fault: undefined } as const
  const thenSync = (value: unknown) =>
    watcher.intercept({ step: sync, proceed: () => value, proceedHalfway: () => value })
  return synchronous ? thenSync(result) : (result as Promise<unknown>).then(thenSync)
}

function nested(invoke: Fn, args: unknown[]): unknown {
  depth++
  try {
    return invoke(...args)
  } finally {
    depth--
  }
}

/** The synchronous and promise forms, which both return their result. */
function directForm(name: string, operation: Operation, original: Fn, synchronous: boolean): Fn {
  const invoke: Fn =
    operation !== 'open'
      ? original
      : synchronous
        ? (...args) => opened(args, original(...args))
        : async (...args) => wrapHandle(opened(args, (await original(...args)) as FileHandle))
  return (...args) => dispatch(name, operation, args, synchronous, invoke)
}

function callbackForm(name: string, operation: Operation, original: Fn): Fn {
  const invoke: Fn = (...args) =>
    new Promise((resolve, reject) => {
      original(...args, (error: unknown, ...values: unknown[]) => {
        if (error) return reject(error)
        if (operation === 'open') opened(args, values[0])
        resolve(values)
      })
    })
  return (...args) => {
    const callback = args.at(-1)
    const tracked = interceptor !== undefined || operation === 'open' || operation === 'close' || operation === 'sync'
    if (!tracked) return original(...args)
    if (typeof callback !== 'function') return dispatch(name, operation, args, true, original)
    // Leaving the promise chain keeps an exception in the callback an uncaught one.
    ;(dispatch(name, operation, args.slice(0, -1), false, invoke) as Promise<unknown[] | undefined>).then(
      (values = []) => process.nextTick(callback, null, ...values),
      (error: unknown) => process.nextTick(callback, error),
    )
    return undefined
  }
}

function opened<T>([target, flags]: unknown[], file: T): T {
  const [descriptor, path] = [descriptorOf(file), pathOf(target)]
  if (descriptor !== undefined && path) openFiles.set(descriptor, { path, syncsWrites: readFlags(flags).syncsWrites })
  return file
}

const handleMethods = Object.entries({
  ...operations,
  sync: 'sync',
  datasync: 'sync',
  writeFile: 'write',
  appendFile: 'write',
} satisfies Record<string, Operation>)

function wrapHandle(handle: FileHandle): FileHandle {
  for (const [name, operation] of handleMethods) {
    const original = Reflect.get(handle, name) as Fn | undefined
    if (!original) continue
    const invoke: Fn = (_handle, ...args) => noting(original).apply(handle, args)
    Reflect.set(handle, name, (...args: unknown[]) => dispatch(name, operation, [handle, ...args], false, invoke))
  }
  return handle
}

/** Node writes a string in one native call, but a buffer with `openSync`, `writeSync` and `closeSync`. */
function withoutFastPath(original: Fn): Fn {
  return (target, data, options) => {
    if (!interceptor || typeof data !== 'string') return original(target, data, options)
    return original(target, Buffer.from(data, optionsOf(options).encoding ?? 'utf8'), options)
  }
}

/** The promise forms that write a whole file hide their steps, so they are spelled out as Node does them. */
function throughHandle(method: 'writeFile' | 'appendFile', defaultFlag: string, original: Fn): Fn {
  return async (target, data, given) => {
    if (!interceptor) return original(target, data, given)
    const options = optionsOf(given)
    const write = (handle: FileHandle) => handle[method](data as string, options)
    if (descriptorOf(target) !== undefined) return write(target as FileHandle)
    options.signal?.throwIfAborted()
    const handle = await fs.promises.open(target as string, options.flag ?? defaultFlag, options.mode)
    try {
      await write(handle)
      if (options.flush) await handle.sync()
    } finally {
      await handle.close()
    }
    return undefined
  }
}

function optionsOf(options: unknown) {
  return (typeof options === 'string' ? { encoding: options } : (options ?? {})) as Exclude<
    fs.WriteFileOptions,
    string | null
  >
}
