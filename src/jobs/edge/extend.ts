// Stacks an edge on a catalog, so that the provider, the gate and every suite run at the new version.

import { createCatalog } from '../../formats/catalog.ts'
import { catalogFor, toldChildren } from '../../formats/kernel/any-catalog.ts'
import type { Catalog, CatalogModule } from '../../formats/kernel/catalog-api.ts'
import { faultOf } from '../../formats/kernel/errors.ts'
import type { ChildFact, SessionEvent } from '../../formats/kernel/model.ts'
import type { CatalogParts, Encoder, Migration, Restorer } from '../../formats/kernel/parts.ts'
import { createRestorer } from '../../formats/kernel/restorer.ts'
import { referenceCatalog } from '../../formats/reference.ts'
import { toRow } from '../../formats/seq-lists.ts'
import { nearestTarget, NEWEST_VERSION } from '../../formats/targets.ts'
import { type Edge, targetVocabulary } from './edge.ts'

export interface ExtendedCatalog extends CatalogModule {
  sessionFormatCatalog: Required<Catalog>
  createSessionFormatCatalogWithChildren: (children: readonly ChildFact[]) => Required<Catalog>
}

/**
 * Gives a catalog module whose current version is the edge's target. As in DSH, only the last edge's restorer runs.
 * `base` is one of our catalogs, or the options that DSH's was made from, at the edge's source version.
 */
export function extendCatalog(base: Catalog | CatalogModule | CatalogParts, edge: Edge): ExtendedCatalog {
  const partsFor = (children: readonly ChildFact[]): CatalogParts => {
    const parts = 'migrations' in base ? base : catalogFor(base, children).parts
    if (parts) return parts
    throw new TypeError("A catalog on DSH's kernel cannot be taken apart. Extend its sessionFormatCatalogOptions.")
  }
  const withChildren = (children: readonly ChildFact[]): Required<Catalog> => {
    const catalog = stack(partsFor(children), edge, edge.createMigration?.(children) ?? edge.migration)
    toldChildren.set(catalog, children)
    return catalog
  }
  const childless = withChildren([])
  const { historicalSessionFormatCatalog } = base as CatalogModule
  return {
    sessionFormatCatalog: childless,
    createSessionFormatCatalogWithChildren: (children) => (children.length > 0 ? withChildren(children) : childless),
    ...(historicalSessionFormatCatalog && { historicalSessionFormatCatalog }),
  }
}

function stack(below: CatalogParts, edge: Edge, migration: Migration): Required<Catalog> {
  const { currentVersion: from } = below
  if (migration.fromVersion !== from) {
    throw new RangeError(`The edge leads from v${migration.fromVersion}, but the catalog writes v${from}.`)
  }
  const eventTypes = targetVocabulary(edge.eventTypes, below.eventTypes ?? releasedVocabulary(from))
  const restorer = asRestorer(edge, eventTypes)
  return createCatalog({
    currentVersion: from + 1,
    codecs: [...below.codecs, edge.targetCodec],
    migrations: [...below.migrations, migration],
    currentEncoder: encoderOf(edge),
    eventTypes,
    restoreCurrent: restorer,
    restoreTransformedCurrent: restorer,
    restoreCurrentHeader(header) {
      edge.targetHeaderValidator(header)
      return header
    },
  })
}

/** The vocabulary of our nearest format. At v4 it is the widest that is known. */
export function releasedVocabulary(version: number): ReadonlySet<string> {
  const target = version >= NEWEST_VERSION ? 'latest' : nearestTarget(version)
  return referenceCatalog(target).sessionFormatCatalog.parts.eventTypes as ReadonlySet<string>
}

/** As a layer of rules, so that a provider can put its own after it. The layer keeps the log until its end. */
function asRestorer({ targetRestorer, migration }: Edge, eventTypes: ReadonlySet<string>): Restorer {
  return createRestorer([
    {
      stage: `v${migration.toVersion}`,
      createValidator(header) {
        const events: SessionEvent[] = []
        return {
          acceptEvent: (event) => void events.push(event),
          finish(inheritedEventCount, context) {
            try {
              targetRestorer({ header, inheritedEventCount, events }, eventTypes)
            } catch (error) {
              context.refuse(faultOf(error))
            }
          },
        }
      },
    },
  ])
}

/** A codec that cannot encode is given the framing of v1, or that of v2 and later. */
export function encoderOf({ targetCodec }: Edge): Encoder {
  if (targetCodec.encodeHeader && targetCodec.encodeEvent) return targetCodec as Encoder
  if (targetCodec.version === 1) return referenceCatalog(1).sessionFormatCatalog.parts.currentEncoder
  return { encodeHeader: (header) => ({ type: 'session', ...header }), encodeEvent: toRow }
}
