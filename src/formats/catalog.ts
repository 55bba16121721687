// Builds a catalog from its parts. It answers the calls of DSH's catalog, and `createScan`.

import { ECHO_RULES } from './echo-rules.ts'
import { toldChildren } from './kernel/any-catalog.ts'
import type { Catalog, HeaderReading, ScanOptions } from './kernel/catalog-api.ts'
import { Chain, refuseCatalog } from './kernel/chain.ts'
import { attributed, type SessionFormatError } from './kernel/errors.ts'
import { expectVersion, versionOf } from './kernel/header.ts'
import { isCount } from './kernel/json.ts'
import type { CatalogParts, Codec, Migration } from './kernel/parts.ts'
import { Pipeline } from './kernel/pipeline.ts'
import type { Origin } from './kernel/refusal.ts'

const ownParts = new WeakSet<Codec | Migration>()

/** Marks a part whose errors never quote a log. A catalog of such parts alone need not remember any row. */
export function ownPart<Part extends Codec | Migration>(part: Part): Part {
  ownParts.add(part)
  return part
}

/** Takes what DSH's `createSessionFormatCatalog` does. Throws unless the parts form one chain from v0. */
export function createCatalog(parts: CatalogParts): Required<Catalog> {
  const chain = new Chain(parts)
  const { currentVersion } = chain
  const codecs = orderCodecs(parts.codecs, currentVersion)

  const isForeign =
    !parts.restoreCurrent.layers || ![...codecs, ...parts.migrations].every((part) => ownParts.has(part))

  function codecFor(storedVersion: number, origin: Origin): Codec {
    chain.plan(storedVersion, origin)
    return codecs[storedVersion] as Codec
  }

  function readHeader(physicalHeader: unknown): HeaderReading {
    const origin = { line: 1 }
    let stored: { storedVersion: number } | undefined
    try {
      stored = { storedVersion: versionOf(physicalHeader, origin) }
      const codec = codecFor(stored.storedVersion, origin)
      const decoded = attributed({ stage: `v${codec.version}` }, origin, physicalHeader, () =>
        codec.decodeHeader(physicalHeader),
      )
      const header = chain.migrateHeader(decoded, origin)
      const status = codec.version === currentVersion ? 'current' : 'migration-required'
      return { status, ...stored, targetVersion: currentVersion, header }
    } catch (error) {
      const { refusal } = error as SessionFormatError
      return { status: refusal.verdict, ...stored, targetVersion: currentVersion, reason: refusal.message, refusal }
    }
  }

  function open(physicalHeader: unknown, options: ScanOptions, keepsEvents: boolean): Pipeline {
    const origin = { line: options.headerLine ?? 1 }
    const codec = codecFor(versionOf(physicalHeader, origin), origin)
    const afterMigration = codec.version === currentVersion ? undefined : parts.restoreTransformedCurrent
    const restorer = options.validation === 'current' ? parts.restoreCurrent : afterMigration
    return new Pipeline(
      physicalHeader,
      { codec, chain, restorer, keepsEvents, isForeign, children: toldChildren.get(catalog), echoRules: ECHO_RULES },
      options,
    )
  }

  const catalog: Required<Catalog> = Object.freeze<Required<Catalog>>({
    currentVersion,
    parts,
    readHeader: (physicalHeader) => Object.freeze(readHeader(physicalHeader)),
    createRestore(physicalHeader, options) {
      const pipeline = open(physicalHeader, options, true)
      let line = 1
      return {
        header: pipeline.header,
        decodeRow: (row) => pipeline.decodeRow(row, ++line),
        finish: () => pipeline.finish().artifact,
      }
    },
    createScan(physicalHeader, options) {
      const pipeline = open(physicalHeader, options, false)
      return {
        header: pipeline.header,
        decodeRow: (row, line) => pipeline.decodeRow(row, line),
        finish: () => pipeline.finish().result,
      }
    },
    encodeCurrentHeader(header, inheritedEventCount) {
      expectVersion(header, currentVersion, 'the caller')
      const encoded = parts.currentEncoder.encodeHeader(header, inheritedEventCount)
      expectVersion(encoded, currentVersion, 'the encoder')
      return encoded
    },
    encodeCurrentEvent: (event) => parts.currentEncoder.encodeEvent(event),
  })
  return catalog
}

function orderCodecs(codecs: readonly Codec[], currentVersion: number): Codec[] {
  const byVersion = new Map<number, Codec>()
  for (const codec of codecs) {
    const { version } = codec
    if (!isCount(version) || version > currentVersion) {
      refuseCatalog(`a codec has the version ${version}, outside 0 to ${currentVersion}`)
    }
    if (byVersion.has(version)) refuseCatalog(`two codecs read v${version}`)
    byVersion.set(version, codec)
  }
  return Array.from(
    { length: currentVersion + 1 },
    (_, version) => byVersion.get(version) ?? refuseCatalog(`no codec reads v${version}`),
  )
}
