// The first pass of an audit: each session's header, and what DSH's listing makes of it.

import { join } from 'node:path'
import { fs } from '../../base/builtins.ts'
import type { CodeTable } from '../../formats/kernel/codes.ts'
import { refusalOf } from '../../formats/kernel/errors.ts'
import type { SessionHeader } from '../../formats/kernel/model.ts'
import type { Refusal } from '../../formats/kernel/refusal.ts'
import { BYTES_CODES } from '../../logs/bytes/codes.ts'
import { errnoOf } from '../../logs/bytes/errors.ts'
import { fileBytes, HEADER_CHUNK_BYTES } from '../../logs/bytes/source.ts'
import { PROVIDER_CODES } from '../../logs/open/codes.ts'
import { checkPlace, readLogHeader } from '../../logs/open/header.ts'
import type { LogFile, OpenPolicy } from '../../logs/open/policy.ts'
import { hasWindowsCwd } from './catalogs.ts'
import { storeFinding } from './codes.ts'
import { startOf } from './conversation.ts'
import type { Store, StoredSession } from './store.ts'
import { failedRead, notJudged, type Verdict } from './verdict.ts'

/** Releases that write v4 pass over a damaged header frame too. */
const FIRST_VERSION_TO_SKIP_BAD_FRAMES = 4
const HEADER_CODES: CodeTable = { ...BYTES_CODES, ...PROVIDER_CODES }

export interface HeadedSession extends StoredSession {
  file: LogFile
  size: number
  started?: string
  /** Present when it is readable and in its place. */
  header?: SessionHeader
  /** Why it is not. */
  refusal?: Refusal
  /** Present when there is nothing more to read. */
  verdict?: Verdict
  stopsListing: boolean
  isFromWindows: boolean
  /** Whether DSH on the platform that is judged takes its header for none. The log is still read for its other faults. */
  isOnWrongPlatform: boolean
}

export interface PlatformOptions {
  /** Where the DSH runs whose verdict is wanted. Defaults to this host for a store's root, and else to the log's writer. */
  platform?: 'linux' | 'macos' | 'windows'
}

export function isListable({ header, isLink, isOnWrongPlatform }: HeadedSession): boolean {
  return header !== undefined && !isLink && !isOnWrongPlatform
}

/** Any other absolute path is absolute on Windows too, so this is all that a platform decides about a header. */
export function takesWindowsLogs({ kind, within }: Store, { platform }: PlatformOptions): boolean {
  if (platform) return platform === 'windows'
  return process.platform === 'win32' || kind !== 'on-disk' || within !== undefined
}

export async function readSessionHeader(
  policy: OpenPolicy,
  session: StoredSession,
  store: Store,
  options: PlatformOptions,
): Promise<HeadedSession> {
  const { name, version, compression } = session.selected
  const file = { path: join(session.directory, name), version, compression }
  const headed: HeadedSession = {
    ...session,
    file,
    size: 0,
    stopsListing: false,
    isFromWindows: false,
    isOnWrongPlatform: false,
  }
  const presentHeader = (physical: unknown) => {
    headed.started = startOf(physical)
    headed.isFromWindows = hasWindowsCwd(physical)
    headed.isOnWrongPlatform = headed.isFromWindows && !takesWindowsLogs(store, options)
    return policy.presentHeader?.(physical)
  }
  try {
    headed.size = fs.statSync(file.path).size
    const { header } = await readLogHeader({ ...policy, presentHeader }, file, fileBytes(file.path, HEADER_CHUNK_BYTES))
    if (store.kind !== 'loose' && !headed.isOnWrongPlatform) {
      const ignoresCase = headed.isFromWindows || (options.platform ?? 'linux') !== 'linux'
      const resolve = ignoresCase
        ? foldCase
        : store.kind === 'zipped'
          ? async (path: string) => path
          : (path: string) => fs.promises.realpath(path)
      await checkPlace({ ...file, path: join(store.root, session.id, name) }, header, resolve)
    }
    return { ...headed, header }
  } catch (error) {
    const refusal = refusalOf(error)
    return {
      ...headed,
      ...(refusal ? { refusal, stopsListing: stopsListing(policy, refusal) } : unopenable(file, error)),
    }
  }
}

function stopsListing({ catalog }: OpenPolicy, { code }: Refusal): boolean {
  const when = HEADER_CODES[code]?.breaksListing
  return when === 'always' || (when === 'before-v4' && catalog.currentVersion < FIRST_VERSION_TO_SKIP_BAD_FRAMES)
}

function unopenable({ path }: LogFile, error: unknown): Pick<HeadedSession, 'verdict' | 'stopsListing'> {
  const errno = errnoOf(error)
  const isDangling = errno === 'ENOENT' && fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()
  const kind = isDangling
    ? 'a link that leads nowhere'
    : { EISDIR: 'a directory', ELOOP: 'a link that leads back to itself' }[String(errno)]
  if (!kind) return { verdict: notJudged(failedRead(error)), stopsListing: errno !== undefined && errno !== 'ENOENT' }
  const findings = [storeFinding('not-a-log-file', { message: `the log is ${kind}` })]
  return { verdict: { state: 'damaged', opens: false, resumes: false, findings }, stopsListing: !isDangling }
}

async function foldCase(path: string): Promise<string> {
  return path.toLowerCase()
}
