// Our four edges in the shape of anyone else's: to be held to the laws, and for a new edge to build on.

import type { Codec, Encoder, Migration } from '../../formats/kernel/parts.ts'
import { createRestorer } from '../../formats/kernel/restorer.ts'
import type { CreateLogValidator } from '../../formats/kernel/validator.ts'
import { referenceCatalog } from '../../formats/reference.ts'
import type { TargetVersion } from '../../formats/targets.ts'
import { v1LogValidator } from '../../formats/v1/validator.ts'
import { v2LogValidator } from '../../formats/v2/validator.ts'
import { v3LogValidator } from '../../formats/v3/validator.ts'
import { RELEASED_V4 } from '../../formats/v4/dialect.ts'
import { v4LogValidator } from '../../formats/v4/validator.ts'
import type { Edge } from './edge.ts'

export interface ReferenceEdge extends Required<Edge> {
  targetCodec: Codec & Encoder
  eventTypes: ReadonlySet<string>
}

const VALIDATORS: Record<TargetVersion, (knownTypes: ReadonlySet<string>) => CreateLogValidator> = {
  1: v1LogValidator,
  2: v2LogValidator,
  3: v3LogValidator,
  4: (eventTypes) => v4LogValidator({ ...RELEASED_V4, eventTypes }),
}

/** The edge that leads to the format `toVersion`. */
export function referenceEdge(toVersion: TargetVersion): ReferenceEdge {
  const { sessionFormatCatalog, createSessionFormatCatalogWithChildren } = referenceCatalog(toVersion)
  const { codecs, migrations, eventTypes } = sessionFormatCatalog.parts
  const migration = migrations.at(-1) as Migration
  return {
    migration,
    createMigration: (children) =>
      createSessionFormatCatalogWithChildren(children).parts.migrations.at(-1) as Migration,
    sourceCodec: codecs[toVersion - 1] as Codec,
    targetCodec: codecs[toVersion] as Codec & Encoder,
    targetHeaderValidator: (header) => migration.validateTargetHeader(header),
    targetRestorer(artifact, knownTypes) {
      migration.validateTargetHeader(artifact.header)
      return createRestorer([{ stage: `v${toVersion}`, createValidator: VALIDATORS[toVersion](knownTypes) }])(artifact)
    },
    eventTypes: eventTypes as ReadonlySet<string>,
  }
}
