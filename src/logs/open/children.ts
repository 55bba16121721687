// What a session's migration must know about its direct children.

import { scanWith } from '../../formats/kernel/any-catalog.ts'
import type { CatalogModule } from '../../formats/kernel/catalog-api.ts'
import { refusalOf } from '../../formats/kernel/errors.ts'
import type { ChildFact, SessionHeader } from '../../formats/kernel/model.ts'
import { ChildFactCollector, unreadChildFact } from '../../formats/v4/child-facts.ts'
import type { ByteSource } from '../bytes/source.ts'
import { LogFeed } from './feed.ts'
import type { LogFile, OpenPolicy } from './policy.ts'
import { holdsRows, tailContent } from './tail.ts'

/** The edge that leads to this version is the one that takes child facts. */
const FIRST_VERSION_WITH_CHILDREN = 4

export function dependsOnChildren({ catalog }: OpenPolicy, { version }: LogFile): boolean {
  return version < FIRST_VERSION_WITH_CHILDREN && catalog.currentVersion >= FIRST_VERSION_WITH_CHILDREN
}

export interface ChildReading {
  fact: ChildFact
  /** False when the log was refused, or recovery left rows out. */
  isWhole: boolean
}

/** A child that is refused still counts, with no descriptor. A failure to read it is thrown: it may not last. */
export async function readChild(
  policy: OpenPolicy,
  { file, header }: { file: LogFile; header: SessionHeader },
  source: ByteSource,
  signal: AbortSignal | undefined,
): Promise<ChildReading> {
  const { historicalSessionFormatCatalog: historical } = policy.catalogs as CatalogModule
  const catalog = historical && file.version <= historical.currentVersion ? historical : policy.catalog
  const sink = new ChildFactCollector()
  try {
    const options = { recovery: 'recoverable', validation: 'current', sink } as const
    const feed = new LogFeed(policy, file, { signal, createScan: (physical) => scanWith(catalog, physical, options) })
    const end = await feed.read(source)
    const log = feed.finish()
    const tail = tailContent(end, file.compression, log.droppedTail, feed.badRow)
    return { fact: sink.finish(log), isWhole: !tail || !holdsRows(tail) }
  } catch (error) {
    if (!refusalOf(error)) throw error
    return { fact: unreadChildFact(header), isWhole: false }
  }
}
