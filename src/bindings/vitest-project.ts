// Lets a provider that runs in other processes be part of a vitest project: its aliases, its watcher and its coverage.
//
// Vitest has no public way for a test to ask how a name resolves, so this reads the state that it keeps in each worker.

import { dirname, isAbsolute } from 'node:path'
import { vi } from 'vitest'
import { CannotRunError } from '../base/job.ts'
import { OWN_NAME } from '../base/own-package.ts'
import type { RunnerHost } from '../harness/runner.ts'
import { type AdapterName, type AdapterSource, resolveSource } from '../harness/source.ts'
import type { ModuleExports } from '../project/modules.ts'

/** `() => import('./adapter.ts')`. Only this form shows `vitest related` what the test file depends on. */
export type AdapterImport = () => Promise<unknown>

type Resolve = (name: string, importer: string, environment: 'ssr') => Promise<{ id: string } | null>

interface WorkerState {
  filepath: string
  config: { coverage: { enabled: boolean } }
  /** Vitest 3 has a cache in its place, and another name for `resolve`. */
  evaluatedModules?: unknown
  rpc: {
    resolve: Resolve
    resolveId: Resolve
    fetch(path: string, ...rest: unknown[]): Promise<unknown>
    ensureModuleGraphEntry(path: string, importer: string): Promise<void>
  }
}

const INSTALLED = /[/\\]node_modules[/\\]/
const RELATIVE = /^\.\.?[/\\]/

function workerState(): WorkerState {
  return Reflect.get(globalThis, '__vitest_worker__') as WorkerState
}

export async function inVitestProject(
  adapter: AdapterName | AdapterImport,
  cwd: string,
): Promise<{ source: AdapterSource; host: RunnerHost }> {
  const source = await resolveSource(typeof adapter === 'function' ? await pathImportedBy(adapter) : adapter, cwd)
  if (source.kind !== 'module') return { source, host: {} }
  const host = {
    importAdapter: (path: string) => vi.importActual<ModuleExports>(path),
    repeatsHere: workerState().config.coverage.enabled,
  }
  const { alias, files } = await importsOf(source.path)
  await watch(source.path, files)
  return { source: { ...source, alias }, host }
}

/** Vitest learns what a file imports when it compiles it, which it need not run. A file that it cannot compile is not watched. */
async function watch(adapter: string, files: Iterable<string>): Promise<void> {
  const { rpc, evaluatedModules, filepath } = workerState()
  const compiling = [...files].map((file) =>
    evaluatedModules ? rpc.fetch(file, undefined, 'ssr', {}) : rpc.fetch(file, 'ssr'),
  )
  // From vitest 4.1 on, this also ties an adapter that is given by its path to the test file.
  await Promise.allSettled([...compiling, rpc.ensureModuleGraphEntry(adapter, filepath)])
}

/** Other processes must import the module too, so its path is read from the function's text. */
async function pathImportedBy(load: AdapterImport): Promise<string> {
  const name = /import\w*\(\s*(["'`])(.+?)\1/.exec(String(load))?.[2]
  if (name === undefined)
    throw new CannotRunError("Give testProvider a path, or a function such as () => import('./adapter.ts').")
  return (await resolved(name, workerState().filepath)) ?? name
}

async function resolved(name: string, importer: string): Promise<string | undefined> {
  const { rpc, evaluatedModules } = workerState()
  const id = (await rpc[evaluatedModules ? 'resolve' : 'resolveId'](name, importer, 'ssr'))?.id.split('?')[0]
  return id !== undefined && isAbsolute(id) ? id : undefined
}

/** Follows the imports from the adapter as vitest resolves them. `alias` has those that lead elsewhere than Node would take them. */
async function importsOf(adapter: string): Promise<{ alias: Record<string, string>; files: Set<string> }> {
  const { build } = await import('esbuild')
  const alias: Record<string, string> = {}
  const files = new Set([adapter])
  await build({
    entryPoints: [adapter],
    bundle: true,
    write: false,
    format: 'esm',
    platform: 'node',
    logLevel: 'silent',
    plugins: [
      {
        name: 'vitest',
        setup: (bundler) =>
          bundler.onResolve({ filter: /./ }, async ({ path: name, importer, kind, pluginData }) => {
            if (kind === 'entry-point' || pluginData) return undefined
            const path = await resolved(name, importer)
            if (path === undefined) return { external: true }
            const isOwnFile = !INSTALLED.test(path) && name.split('/')[0] !== OWN_NAME
            const usual = await bundler.resolve(name, { kind, resolveDir: dirname(importer), pluginData: true })
            if (!RELATIVE.test(name) && usual.path !== path && (isOwnFile || !isInPackage(path, name)))
              alias[name] = path
            if (isOwnFile) files.add(path)
            return isOwnFile && /\.[cm]?[jt]sx?$/.test(path) ? { path } : { external: true }
          }),
      },
    ],
    // Loading the adapter says better what is wrong with it.
  }).catch(() => {})
  return { alias, files }
}

/** Which of a package's builds Node takes is not for vitest to say. */
function isInPackage(path: string, name: string): boolean {
  const packageName = name.split('/', name.startsWith('@') ? 2 : 1).join('/')
  return path.includes(`/node_modules/${packageName}/`)
}
