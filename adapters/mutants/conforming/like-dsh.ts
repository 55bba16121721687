// DSH's own provider wherever the reference departs from it: its wording, its error classes and its quirks.

import { createHash } from 'node:crypto'
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { errnoOf } from '../../../src/logs/bytes/errors.ts'
import { decodeSessionId } from '../../../src/logs/bytes/layout.ts'
import type { FileSystem } from '../../../src/reference/provider/platform/platform.ts'
import * as names from '../../../suites/support/expect.ts'
import { aroundOpen, named, readsBareArray, snapshotting, throwing } from '../parts/calls.ts'
import { generationsIn, generationsOf, isStage, versionOf, withoutLock } from '../parts/disk.ts'
import type { Alteration, Mutation, Site } from '../reference.ts'
import { overlay } from '../wrap.ts'

const MESSAGES: Record<string, string> = {
  [names.ALREADY_OWNED]: 'is already owned by an active write handle',
  [names.READ_ONLY]: 'append is not available on a read handle',
  [names.CLOSED]: 'read on a closed handle',
}

/** What the reference says of the entries that DSH's `stat` rejects with a plain error. */
const BAD_ENTRY = /retired policy|header identifies|wrong directory|duplicate/

const wording = throwing((error) => {
  const { sessionId } = error as { sessionId?: string }
  if (MESSAGES[error.name]) error.message = `session "${sessionId}": ${MESSAGES[error.name]}`
  // The bare errno on read-only storage, and a plain error for a current log in the wrong place.
  if (errnoOf(error.cause) && errnoOf(error)) return error.cause
  return error.message.includes('wrong directory') ? new Error('the header id and cwd identify another path') : error
})

/** One such entry makes `list` reject, and with it the open of every historical session. */
const badEntriesSpread: Alteration = {
  service(real, site) {
    const scan = async (): Promise<void> => {
      for (const id of storedIds(site)) {
        await real
          .stat(id)
          .catch((error: Error) => BAD_ENTRY.test(error.message) && Promise.reject(new Error(error.message)))
      }
    }
    return {
      list: (options) => real.list(options).finally(scan),
      async open(id, ...rest) {
        if (isHistorical(site, id))
          await scan().catch((error: Error) => Promise.reject(named(names.CORRUPT, error.message)))
        return real.open(id, ...rest)
      },
    }
  },
}

/** The first call scans the root, whatever its signal, and a mixed root stays refused until the next mount. */
const rootVerdictIsKept: Alteration = {
  service(real) {
    let verdict: Promise<unknown> | undefined
    const scanned = (): Promise<unknown> =>
      (verdict ??= real.stat('absent').catch((error: Error) => !errnoOf(error) && Promise.reject(error)))
    return {
      list: (options) => scanned().then(() => real.list(options)),
      stat: (...args) => scanned().then(() => real.stat(...args)),
    }
  },
}

const historicalRevisionCoversRoot = snapshotting((snapshot, site) => {
  if (!isHistorical(site, snapshot.header.id)) return snapshot
  const sizes = storedIds(site).map((id) => generationsOf(site, id).map(({ path }) => statSync(path).size))
  return { ...snapshot, revision: `${snapshot.revision}:${createHash('sha256').update(sizes.join()).digest('hex')}` }
})

/** Once the stage is begun, an abort lets publication finish and only then rejects the open. */
function publicationIgnoresSignal(): Alteration {
  let isStaging = false
  return {
    file(_, path) {
      isStaging ||= isStage(path)
      return {}
    },
    ...aroundOpen(async ({ id, access, options: { signal } = {}, real }) => {
      signal?.throwIfAborted()
      const early = new AbortController()
      signal?.addEventListener('abort', () => isStaging || early.abort(signal.reason))
      const handle = await real.open(id, access, { signal: early.signal }).finally(() => (isStaging = false))
      if (signal?.aborted) await handle.close()
      signal?.throwIfAborted()
      return handle
    }),
  }
}

/** A rival's successor is compared only as far as the stage goes. */
const acceptsRivalWithTail: Alteration = {
  fs(real) {
    let stagedSize = 0
    return {
      link(stage, target) {
        stagedSize = statSync(stage).size
        return real.link(stage, target)
      },
      lstat: (async (path: string) => {
        const stats = await real.lstat(path)
        return versionOf(path) === undefined ? stats : overlay(stats, { size: Math.min(stats.size, stagedSize) })
      }) as FileSystem['lstat'],
    }
  },
}

/** A first write that fails leaves its temporary file, or its log if that has its name already. Dropped rows are not kept. */
const untidy: Alteration = {
  fs: (real) => ({
    async rm(path, options) {
      const isFirstWrite = !isStage(String(path))
      const isLinked = generationsIn(dirname(String(path))).length > 0
      if (!isFirstWrite || (isLinked && versionOf(String(path)) === undefined)) await real.rm(path, options)
    },
  }),
  handle: (real, site) => ({
    async append(...args) {
      await real.append(...args)
      for (const { path } of generationsOf(site, real.id).slice(0, 1)) {
        const copies = readdirSync(dirname(path)).filter((name) => name.endsWith('.dropped'))
        for (const name of copies) rmSync(join(dirname(path), name))
      }
    },
  }),
}

const common: Mutation[] = [wording, rootVerdictIsKept, acceptsRivalWithTail, untidy]

export const likeDsh: Mutation[] = [...common, badEntriesSpread, historicalRevisionCoversRoot, publicationIgnoresSignal]

/** From before the lock file, when `read` gave a bare array. */
export const likeEarlyDsh: Mutation[] = [...common, readsBareArray, withoutLock]

function isHistorical(site: Site, id: string): boolean {
  return (generationsOf(site, id)[0]?.version ?? site.version) < site.version
}

export function storedIds({ root }: Site): string[] {
  const projects = existsSync(root) ? readdirSync(root, { withFileTypes: true }) : []
  return projects
    .flatMap((project) => (project.isDirectory() ? readdirSync(join(root, project.name), { withFileTypes: true }) : []))
    .flatMap((entry) => (entry.isDirectory() ? (decodeSessionId(entry.name) ?? []) : []))
}
