// The provider that a migration goes through. A successor hides its source for good, so none is ever chosen by guess.

import { CannotRunError } from '../../base/job.ts'
import type { TargetOption } from '../../base/target.ts'
import { watched } from '../../base/threads/watch.ts'
import type { Adapter } from '../../contract/adapter.ts'
import { type AdapterName, resolveSource } from '../../harness/source.ts'
import { type LoadedCatalog, openCatalog } from '../../project/catalogs.ts'
import { describeInstallations, findInstallations } from '../../project/installations.ts'
import type { Subject } from '../../report/model.ts'
import type { JudgedProvider } from '../audit/store-faults.ts'
import type { Store } from '../audit/store.ts'
import type { StoreOptions } from '../audit/survey.ts'
import type { Audits } from './audits.ts'
import type { Publisher } from './publish.ts'
import { referencePublisher } from './through-reference.ts'

export interface MigratorOptions extends StoreOptions {
  /** `dsh` (the default) for the DSH installed in `cwd`, `reference` for ours, or the module of an adapter. */
  through?: AdapterName
  /** The format or DSH release that the reference provider writes for. It needs one, and no other takes one. */
  target?: TargetOption
}

export interface Migrator {
  subject: Subject & { formatVersion: number }
  /** The nearest that there is to the provider's own. */
  catalog: LoadedCatalog
  provider: JudgedProvider
  start(audits: Audits): Promise<Publisher>
}

const USE_OURS = 'To migrate with our reference provider instead, give --through reference --target <version>.'

export async function findMigrator(store: Store, options: MigratorOptions): Promise<Migrator> {
  const { root, compression } = store
  const { through = 'dsh', target, cwd = process.cwd() } = options
  const source = await resolveSource(through, cwd)
  const found = () => `Found: ${describeInstallations(findInstallations(root, cwd))}.`
  if ((source.kind === 'reference') !== (target !== undefined)) {
    throw new CannotRunError(
      `--through reference and --target <version> go together. Name your DSH release, or the format that it writes: it cannot read a later one, and does not fall back to the source. ${found()}`,
    )
  }
  if (source.kind === 'reference') {
    const catalog = await openCatalog({ target })
    return {
      subject: { ...catalog.subject, formatVersion: catalog.catalog.currentVersion },
      catalog,
      provider: 'reference',
      start: async (audits) => referencePublisher(store, catalog, audits, options),
    }
  }

  // Loading an adapter takes a tenth of a second, which our provider does not need.
  const { loadAdapter } = await import('../../harness/load.ts')
  const adapter = await watched('The adapter', () => loadAdapter(source, cwd)).catch((cause: unknown) => {
    throw options.through === undefined && cause instanceof CannotRunError
      ? new CannotRunError(`${cause.message} ${USE_OURS} ${found()}`, { cause })
      : cause
  })
  const storage = { root, compression }
  checkFit(adapter, storage)
  const { name, formatVersion } = adapter
  const catalog = await openCatalog({ catalog: adapter.catalog ?? 'reference' }, formatVersion)
  return {
    subject: { name, formatVersion },
    catalog,
    provider: 'dsh',
    start: async () => (await import('./through-adapter.ts')).adapterPublisher(adapter, storage, options),
  }
}

function checkFit({ name, formatVersion, files }: Adapter, storage: Pick<Store, 'root' | 'compression'>): void {
  if (formatVersion === 0)
    throw new CannotRunError(`${name} writes format v0, so it has nothing to migrate to. Upgrade DSH first.`)
  if (files?.root(storage) !== storage.root) {
    throw new CannotRunError(
      `${name} cannot be pointed at a store: it needs files, and a storage of { root, compression }.`,
    )
  }
  if (!files.compressions.includes(storage.compression)) {
    throw new CannotRunError(`${name} does not read the store's compression, "${storage.compression}".`)
  }
}
