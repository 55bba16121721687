// Line 1 of a log, held against the file's name and place.

import { basename, dirname } from 'node:path'
import { shownName } from '../../base/privacy/names.ts'
import { versionRefusal } from '../../contract/errors.ts'
import { kernelFault } from '../../formats/kernel/codes.ts'
import { CATALOG, raise, toError, toRefusal } from '../../formats/kernel/errors.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import type { SessionHeader } from '../../formats/kernel/model.ts'
import { firstWriterOf } from '../../formats/releases.ts'
import { errnoOf } from '../bytes/errors.ts'
import { sessionDirectory } from '../bytes/layout.ts'
import { readHeaderLine } from '../bytes/reader.ts'
import { parseRow } from '../bytes/rows.ts'
import type { ByteSource } from '../bytes/source.ts'
import { PROVIDER, providerFault } from './codes.ts'
import type { LogFile, OpenPolicy } from './policy.ts'

const HEADER_LINE = { line: 1 }
const RETIRED_FIELDS = ['sandboxMode', 'approvalPolicy']

interface LogHeader {
  physical: unknown
  /** In the current format. */
  header: SessionHeader
}

/** Reads no more of the file than its header. */
export async function readLogHeader(policy: OpenPolicy, file: LogFile, source: ByteSource): Promise<LogHeader> {
  const text = await readHeaderLine(source, { compression: file.compression, limits: policy.limits })
  return decodeHeader(policy, file, text ?? refuseHeaderless())
}

export function refuseHeaderless(): never {
  const message = 'the file has no complete header: it is empty, cut short, or has no newline (LF) after its first line'
  raise(providerFault('header-incomplete', message), PROVIDER, HEADER_LINE)
}

/** Throws what `refusalOf` reads. */
export function decodeHeader(policy: OpenPolicy, file: LogFile, text: string): LogHeader {
  const stored = parseRow(text, 1, policy.limits)
  const physical = policy.presentHeader?.(stored) ?? stored
  const reading = policy.catalog.readHeader(physical)
  const { storedVersion = file.version, targetVersion } = reading
  const foreignFormat = () => versionRefusal(shownName(String(membersOf(physical).id)), storedVersion, targetVersion)

  if (storedVersion !== file.version) {
    const mismatch = `the name ${basename(file.path)} claims v${file.version}, but its header identifies v${storedVersion}`
    const hasCurrentName = file.version === targetVersion
    const fault = providerFault('name-version-mismatch', hasCurrentName ? `${mismatch}: ${foreignFormat()}` : mismatch)
    raise(fault, { ...PROVIDER, alwaysUnsupported: hasCurrentName }, HEADER_LINE)
  }
  const retired = RETIRED_FIELDS.find((field) => Object.hasOwn(membersOf(physical), field))
  if (retired) {
    const message = `the header has ${retired}, one of the retired policy baseline fields`
    raise(providerFault('retired-header-field', message, [retired]), PROVIDER, HEADER_LINE)
  }
  if (storedVersion > targetVersion) {
    const release = firstWriterOf(storedVersion)
    const lifted = release && { hint: `DSH ${release} and later read this format. Upgrade DSH.` }
    raise({ ...kernelFault('newer-format', foreignFormat()), ...lifted }, PROVIDER, HEADER_LINE)
  }
  if ('header' in reading) return { physical, header: reading.header }
  const layer = { ...CATALOG, alwaysUnsupported: reading.status === 'unsupported' }
  const fault = { ...kernelFault('invalid-header', reading.reason), mayQuoteLog: true as const }
  throw toError(reading.refusal ?? toRefusal(fault, layer, HEADER_LINE, [stored]))
}

/** Refuses a log whose header does not lead back to it. Another spelling of the same directory will do. */
export async function checkPlace(
  file: LogFile,
  header: SessionHeader,
  realpath: (path: string) => Promise<string>,
): Promise<void> {
  const directory = dirname(file.path)
  const root = dirname(dirname(directory))
  const expected = sessionDirectory(root, header)
  if (expected === directory) return
  const resolved = await realpath(expected).catch((error: unknown) => {
    if (!['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].includes(String(errnoOf(error)))) throw error
  })
  if (resolved === (await realpath(directory))) return
  const wrong = [
    basename(expected) !== basename(directory) && `the id in its header is "${shownName(header.id)}"`,
    dirname(expected) !== dirname(directory) && 'the cwd in its header leads to another project',
  ]
  const message = `the log is in the wrong directory: ${wrong.filter(Boolean).join(', and ')}`
  raise(providerFault('misplaced-log', message), PROVIDER, HEADER_LINE)
}
