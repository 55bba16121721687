// Our reference catalog, as each DSH release that wrote a given format would have assembled it.

import type { Catalog, CatalogModule } from '../format/catalog-api.ts'
import { createCatalog } from '../format/catalog.ts'
import type { ChildFact } from '../format/model.ts'
import type { Codec, Encoder, Migration, ValidationLayer } from '../format/parts.ts'
import { createRestorer } from '../format/restorer.ts'
import { HeaderCodec, type HeaderFormat } from './header.ts'
import { createPackedCodec } from './v0/codec.ts'
import { type Descriptors, LATEST_DESCRIPTORS, RELEASED_DESCRIPTORS } from './v0/descriptors.ts'
import { V0_EVENT_TYPES } from './v0/vocabulary.ts'
import { createV0ToV1 } from './v1/edge.ts'
import { createFramedCodec } from './v2/codec.ts'
import { createV1ToV2 } from './v2/edge.ts'
import { V2_EVENT_TYPES } from './v2/vocabulary.ts'
import { v3Codec } from './v3/codec.ts'
import { createV2ToV3 } from './v3/edge.ts'
import { V3_EVENT_TYPES } from './v3/events.ts'

/** A format version, or `latest` for v4 with what later releases are known to accept. */
export type Target = 1 | 2 | 3 | 4 | 'latest'

export interface ReferenceCatalog extends CatalogModule {
  sessionFormatCatalog: Required<Catalog>
  createSessionFormatCatalogWithChildren: (children: readonly ChildFact[]) => Required<Catalog>
  /** The DSH releases whose verdicts it gives. */
  description: string
}

const DESCRIPTIONS: Record<Target, string> = {
  1: 'format v1, as the first edge of DSH 0.1.3-alpha.2 leaves it',
  2: 'format v2, as in DSH 0.1.3-alpha.2',
  3: 'format v3, as in DSH 0.1.5-rc.2',
  4: 'format v4, as in DSH 0.1.7-rc.2 to 0.2.0-rc.2',
  latest: 'format v4, with what DSH releases after 0.2.0-rc.2 are known to accept',
}

/** One format, with the edge that leads to it. */
interface Release extends HeaderFormat {
  codec: Codec & Encoder
  edge: Migration
  eventTypes: ReadonlySet<string>
  /** The format's own whole-log rules, and then those of DSH's `Session`, where it has any that we know. */
  layers: ValidationLayer[]
}

function frozenReleases(descriptors: Descriptors): Release[] {
  return [
    {
      version: 1,
      codec: createPackedCodec(1),
      edge: createV0ToV1(descriptors),
      eventTypes: V0_EVENT_TYPES,
      layers: [],
    },
    {
      version: 2,
      codec: createFramedCodec({ version: 2 }),
      edge: createV1ToV2(descriptors),
      eventTypes: V2_EVENT_TYPES,
      layers: [],
    },
    { version: 3, codec: v3Codec, edge: createV2ToV3(descriptors), eventTypes: V3_EVENT_TYPES, layers: [] },
  ]
}

function catalogOf(releases: readonly Release[]): Required<Catalog> {
  const current = releases.at(-1) as Release
  const headers = new HeaderCodec(current)
  return createCatalog({
    currentVersion: current.version,
    codecs: [createPackedCodec(0), ...releases.map(({ codec }) => codec)],
    migrations: releases.map(({ edge }) => edge),
    currentEncoder: current.codec,
    eventTypes: current.eventTypes,
    restoreCurrent: createRestorer(current.layers),
    restoreTransformedCurrent: createRestorer(current.layers.slice(0, 1)),
    restoreCurrentHeader(header, platform) {
      headers.assert(header, platform)
      return header
    },
  })
}

function assemble(target: Target): ReferenceCatalog {
  const frozen = frozenReleases(target === 'latest' ? LATEST_DESCRIPTORS : RELEASED_DESCRIPTORS)
  if (target === 'latest' || target === 4) throw new Error('The v4 release is not assembled yet')
  const catalog = catalogOf(frozen.slice(0, target))
  return {
    description: DESCRIPTIONS[target],
    sessionFormatCatalog: catalog,
    createSessionFormatCatalogWithChildren: () => catalog,
  }
}

const assembled = new Map<Target, ReferenceCatalog>()

/** Has the exports of DSH's catalog package. From v4 on, only a catalog that was given child facts migrates a body. */
export function referenceCatalog(target: Target = 4): ReferenceCatalog {
  if (!Object.hasOwn(DESCRIPTIONS, target))
    throw new RangeError(`The target must be 1, 2, 3, 4 or "latest", not ${target}`)
  const catalog = assembled.get(target) ?? assemble(target)
  assembled.set(target, catalog)
  return catalog
}
