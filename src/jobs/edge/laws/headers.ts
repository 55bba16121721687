// The header: listing shows the one that opening gives, and no member is lost on the way to a file or an export.

import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { shownName } from '../../../base/privacy/names.ts'
import type { Artifact, JsonObject, SessionHeader } from '../../../formats/kernel/model.ts'
import { copyOf } from '../../../formats/kernel/whole-log.ts'
import { sourceEntry } from '../../../project/modules.ts'
import { attempt } from '../cases/attempt.ts'
import { versionOf } from '../cases/logs.ts'
import { migrateHeader } from '../cases/stage-run.ts'
import { restoreTarget, storeTarget, type TestCase } from '../cases/test-case.ts'
import { encoderOf } from '../extend.ts'
import type { EdgeSubject } from '../subject/subject.ts'
import { type Violation, differs, type Law, whenMigrated } from './law.ts'

/** They say which session this is and where it is stored. An edge may change the value of any other. */
const IDENTITY = new Set(['id', 'createdAt', 'cwd', 'parentSession', 'isSeeded', 'origin', 'delegationDepth'])
/** What DSH's exporter copies from a header. */
const EXPORTED = new Set([...IDENTITY, 'version', 'agentPreset'])

const alone = (header: SessionHeader): Artifact => ({ header, inheritedEventCount: 0, events: [] })

export const headerOnlyLaw: Law = {
  id: 'header-only',
  title: 'a header that is translated alone equals the header of the restored log',
  hint: 'Listing reads no event, so decodeHeader and migrateHeader must give the final header, and nothing may change it later.',
  judge: whenMigrated((migrated, testCase) => {
    const { subject } = testCase
    const restored = attempt(() => restoreTarget(subject, testCase.migrate())).value
    const listed = migrateHeader(subject.migration, listedAtSource(testCase))
    const violation = differs(
      'listed-header-differs',
      'when it is only listed',
      alone((restored ?? migrated).header),
      alone(listed),
    )
    const stored = attempt(() => storeTarget(subject, { ...migrated, events: [] }).header).value
    const opened = stored && attempt(() => subject.edge.targetCodec.createDecoder({ ...stored }, 'strict').header).value
    if (violation || !opened) return violation
    const situation = 'when its successor is only listed'
    return differs(
      'listed-header-differs',
      situation,
      alone(opened),
      alone(subject.edge.targetCodec.decodeHeader(stored)),
    )
  }),
}

function listedAtSource({ subject: { edge, from, below }, log }: TestCase): SessionHeader {
  const { header } = copyOf({ ...log, rows: [] })
  if (!below || versionOf(log) === from) return edge.sourceCodec.decodeHeader(header)
  return (below.readHeader(header) as { header: SessionHeader }).header
}

export function headerMembersLaw(subject: EdgeSubject): Law {
  const added = new Set(Object.keys(subject.settings.headerMembers ?? {}))
  return {
    id: 'header-members',
    title: 'no member of the header is lost, in migrating it or in storing it',
    hint: 'Spread the header, in migrateHeader and in the target codec, rather than listing its members.',
    judge: whenMigrated((migrated, testCase) => {
      const source = testCase.input().header as unknown as JsonObject
      const target = migrated.header as unknown as JsonObject
      for (const key of Object.keys(target)) if (!(key in source) && !EXPORTED.has(key)) added.add(key)
      const isKept = (key: string): boolean => (IDENTITY.has(key) ? source[key] === target[key] : key in target)
      const key = Object.keys(source).find((name) => !isKept(name))
      return key === undefined ? lostInStoring(subject, migrated) : lost(key, 'migrateHeader')
    }),
    conclude: () => ({ findings: [...added].flatMap((key) => lostInExport(subject, key)) }),
  }
}

function lostInStoring({ edge, settings }: EdgeSubject, migrated: Artifact): Violation | undefined {
  const header = { ...migrated.header, ...settings.headerMembers }
  edge.targetHeaderValidator(header)
  const stored: unknown = JSON.parse(JSON.stringify(encoderOf(edge).encodeHeader(header, migrated.inheritedEventCount)))
  const read = edge.targetCodec.decodeHeader(stored) as unknown as JsonObject
  const [key] = Object.entries(header).find(([name, value]) => !isDeepStrictEqual(read[name], value)) ?? []
  return key === undefined ? undefined : lost(key, 'the target codec')
}

function lost(key: string, where: string): Violation {
  return {
    code: 'header-member-lost',
    message: `${where} loses or changes the header's ${shownName(key)}`,
    keyPath: [key],
  }
}

/** The exporter needs a whole application to run, so where a checkout has one, its sources are searched. */
function lostInExport({ workspace }: EdgeSubject, key: string): Violation[] {
  const exporter = workspace.find(
    ({ manifest, directory }) => manifest.name?.endsWith('session-log-export') && sourceEntry(directory),
  )
  const folder = exporter && join(exporter.directory, 'src')
  const names = folder ? readdirSync(folder).filter((name) => name.endsWith('.ts')) : []
  if (names.some((name) => readFileSync(join(folder as string, name), 'utf8').includes(key))) return []
  return [
    {
      severity: exporter ? 'warning' : 'note',
      code: 'export-loses-member',
      message: `the exporter ${exporter ? 'of this checkout never names' : 'of DSH does not know'} the new header member ${shownName(key)}`,
      hint: 'It writes the header from a list of its own, so add the member there too, or exported sessions lose it.',
      keyPath: [key],
    },
  ]
}
