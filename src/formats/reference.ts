// Our reference catalog, as each DSH release that wrote a given format would have assembled it.

import { isRelease } from '../base/target.ts'
import { createCatalog, ownPart } from './catalog.ts'
import { HeaderCodec, type HeaderFormat } from './header.ts'
import type { Catalog, CatalogModule } from './kernel/catalog-api.ts'
import type { ChildFact } from './kernel/model.ts'
import type { Codec, Encoder, Migration, ValidationLayer } from './kernel/parts.ts'
import { createRestorer } from './kernel/restorer.ts'
import { NEWEST_RELEASE } from './releases.ts'
import { SESSION_STAGE, sessionValidator } from './session-rules/validator.ts'
import { formatOf, NEWEST_VERSION, type Target, targetFault, type TargetVersion } from './targets.ts'
import { createPackedCodec } from './v0/codec.ts'
import { type Descriptors, RELEASED_DESCRIPTORS } from './v0/descriptors.ts'
import { V0_EVENT_TYPES } from './v0/vocabulary.ts'
import { createV0ToV1 } from './v1/edge.ts'
import { v1LogValidator } from './v1/validator.ts'
import { createFramedCodec } from './v2/codec.ts'
import { createV1ToV2 } from './v2/edge.ts'
import { v2LogValidator } from './v2/validator.ts'
import { V2_EVENT_TYPES } from './v2/vocabulary.ts'
import { v3Codec } from './v3/codec.ts'
import { createV2ToV3 } from './v3/edge.ts'
import { V3_EVENT_TYPES } from './v3/events.ts'
import { v3LogValidator } from './v3/validator.ts'
import { createV4Codec } from './v4/codec.ts'
import { dialectOf, LATEST_V4, RELEASED_V4, type V4Dialect } from './v4/dialect.ts'
import { createV3ToV4 } from './v4/edge.ts'
import { v4LogValidator } from './v4/validator.ts'

export interface ReferenceCatalog extends CatalogModule {
  sessionFormatCatalog: Required<Catalog>
  createSessionFormatCatalogWithChildren: (children: readonly ChildFact[]) => Required<Catalog>
  /** The DSH releases whose verdicts it gives. */
  description: string
}

const DESCRIPTIONS: Record<TargetVersion | 'latest', string> = {
  1: 'as the first edge of DSH 0.1.3-alpha.2 leaves it',
  2: 'as in DSH 0.1.3-alpha.2',
  3: 'as in DSH 0.1.5-rc.2',
  4: 'as in DSH 0.1.7-rc.2 to 0.2.0-rc.2',
  latest: `as in DSH's source after ${NEWEST_RELEASE}`,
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
      layers: [{ stage: 'v1', createValidator: v1LogValidator(V0_EVENT_TYPES) }],
    },
    {
      version: 2,
      codec: createFramedCodec({ version: 2 }),
      edge: createV1ToV2(descriptors),
      eventTypes: V2_EVENT_TYPES,
      layers: [{ stage: 'v2', createValidator: v2LogValidator(V2_EVENT_TYPES) }],
    },
    {
      version: 3,
      codec: v3Codec,
      edge: createV2ToV3(descriptors),
      eventTypes: V3_EVENT_TYPES,
      layers: [
        { stage: 'v3', createValidator: v3LogValidator(V3_EVENT_TYPES) },
        { stage: SESSION_STAGE, createValidator: sessionValidator(3, V3_EVENT_TYPES) },
      ],
    },
  ]
}

function v4Release(dialect: V4Dialect): Release {
  const { origins, eventTypes } = dialect
  return {
    version: 4,
    origins,
    codec: createV4Codec(dialect),
    edge: createV3ToV4(undefined, dialect),
    eventTypes,
    layers: [
      { stage: 'v4', createValidator: v4LogValidator(dialect) },
      { stage: SESSION_STAGE, createValidator: sessionValidator(4, eventTypes) },
    ],
  }
}

function formatLayers({ layers }: Release): ValidationLayer[] {
  return layers.filter(({ stage }) => stage !== SESSION_STAGE)
}

function catalogOf(releases: readonly Release[]): Required<Catalog> {
  const current = releases.at(-1) as Release
  const headers = new HeaderCodec(current)
  return createCatalog({
    currentVersion: current.version,
    codecs: [createPackedCodec(0), ...releases.map(({ codec }) => codec)].map(ownPart),
    migrations: releases.map(({ edge }) => ownPart(edge)),
    currentEncoder: current.codec,
    eventTypes: current.eventTypes,
    restoreCurrent: createRestorer(current.layers),
    restoreTransformedCurrent: createRestorer(formatLayers(current)),
    restoreCurrentHeader(header) {
      headers.assert(header)
      return header
    },
  })
}

function assemble(target: Target): ReferenceCatalog {
  const description = isRelease(target) ? `as in DSH ${target}` : DESCRIPTIONS[target]
  const format = formatOf(target)
  if (format === 4) {
    return assembleV4(
      target === 'latest' ? LATEST_V4 : isRelease(target) ? dialectOf(target) : RELEASED_V4,
      description,
    )
  }
  const catalog = catalogOf(frozenReleases(RELEASED_DESCRIPTORS).filter(({ version }) => version <= format))
  return { description, sessionFormatCatalog: catalog, createSessionFormatCatalogWithChildren: () => catalog }
}

function assembleV4(dialect: V4Dialect, description: string): ReferenceCatalog {
  const frozen = frozenReleases(dialect.descriptors)
  const v4 = v4Release(dialect)
  const withChildren = (children: readonly ChildFact[]): Required<Catalog> =>
    catalogOf([...frozen, { ...v4, edge: createV3ToV4(children, dialect) }])
  let childless: Required<Catalog> | undefined
  return {
    description,
    sessionFormatCatalog: catalogOf([...frozen, v4]),
    createSessionFormatCatalogWithChildren: (children) =>
      children.length > 0 ? withChildren(children) : (childless ??= withChildren([])),
    // The installed Session reads v4 only, so children are held to the rules of v3 alone.
    historicalSessionFormatCatalog: catalogOf(frozen.map((each) => ({ ...each, layers: formatLayers(each) }))),
  }
}

const assembled = new Map<Target, ReferenceCatalog>()

/** Has the exports of DSH's catalog package. From v4 on, only a catalog that was given child facts migrates a body. */
export function referenceCatalog(target: Target = NEWEST_VERSION): ReferenceCatalog {
  const fault = !assembled.has(target) && targetFault(target)
  if (fault) throw new RangeError(fault)
  const catalog = assembled.get(target) ?? assemble(target)
  assembled.set(target, catalog)
  return catalog
}
