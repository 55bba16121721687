// The libraries that hold native code. Each is loaded on first use, and may have no build for this machine.

import { createRequire } from 'node:module'
import { OwnTrouble } from './own-trouble.ts'

interface Addons {
  '@mongodb-js/zstd': typeof import('@mongodb-js/zstd')
  '@node-rs/xxhash': typeof import('@node-rs/xxhash')
  koffi: typeof import('koffi').default
}

const RAW_LOGS_WORK = 'Raw logs do not need it: in run, select them with --only "**/raw".'
const NEEDS: Record<keyof Addons, { task: string; wayAround?: string }> = {
  '@mongodb-js/zstd': { task: 'Zstandard logs cannot be read or written', wayAround: RAW_LOGS_WORK },
  '@node-rs/xxhash': { task: 'Zstandard logs cannot be written', wayAround: RAW_LOGS_WORK },
  koffi: { task: 'Sessions cannot be locked' },
}

export class AddonError extends OwnTrouble {}

const loaded: Partial<Addons> = {}
let failure: AddonError | undefined

/** The latest failure to load, even if whoever met it has hidden it. */
export function addonTrouble(): OwnTrouble | undefined {
  return failure
}

export function loadAddon<Name extends keyof Addons>(name: Name): Addons[Name] {
  try {
    return (loaded[name] ??= createRequire(import.meta.url)(name) as Addons[Name])
  } catch (cause) {
    const { task, wayAround } = NEEDS[name]
    const fault = `${task} here, because the native code of ${name} does not load on ${process.platform}-${process.arch}.`
    const remedy = 'Install again on this machine, with optional dependencies.'
    throw (failure = new AddonError('installation', [fault, remedy, wayAround].filter(Boolean).join(' '), { cause }))
  }
}
