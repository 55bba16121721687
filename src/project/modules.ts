// Importing a user's module, in TypeScript, ESM or CommonJS, as their own tools would resolve it.

import { createRequire } from 'node:module'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Jiti } from 'jiti'
import { fs } from '../base/builtins.ts'
import { CannotRunError } from '../base/job.ts'
import { OWN_NAME, packagePath } from '../base/own-package.ts'
import { watched } from '../base/threads/watch.ts'
import { createCompiler } from './compiler.ts'
import { findInstalledPackage, workspacePackages } from './packages.ts'
import { type PathCandidates, findTsconfigPaths, type TsconfigPaths } from './tsconfig.ts'

/** A module's exports. `default` is the module itself when it has no default export. */
export type ModuleExports = Record<string, unknown>

interface ImportOptions {
  /** Where a relative path or package name is resolved from. Defaults to the working directory. */
  cwd?: string
  /** What the module is to the user, for messages: `adapter`, `catalog`, `config`. */
  role?: string
  /** Takes every workspace package from its `src` folder, even one that tsconfig `paths` leaves out. */
  sources?: boolean
  /** The file that each of these import names stands for. */
  alias?: Record<string, string>
  /** What to give for packages that are not installed. Nothing that is loaded with them is kept. */
  standIns?: Record<string, unknown>
}

const imported = new Map<string, Promise<ModuleExports>>()

/** Imports a path or package, once per process. Every failure is a `CannotRunError` that names module and cause. */
export async function importModule(specifier: string, options: ImportOptions = {}): Promise<ModuleExports> {
  const file = await resolveModule(specifier, options)
  if (options.standIns) return explained(specifier, options, () => evaluate(file, options))
  const loading = imported.get(file) ?? evaluate(file, options)
  imported.set(file, loading)
  // A later job of this process may find the fault mended.
  loading.catch(() => imported.delete(file))
  return explained(specifier, options, () => loading)
}

/** The file that `importModule` would load. A path needs no `./`, and wins over a package of the same name. */
export function resolveModule(specifier: string, options: ImportOptions = {}): Promise<string> {
  const { cwd = process.cwd(), role = 'module' } = options
  return explained(specifier, options, async () => {
    const path = resolve(cwd, specifier)
    const isPath = isAbsolute(specifier) || specifier.startsWith('.') || fs.existsSync(path)
    const { jiti, tsconfigFault } = await createLoader(isPath ? dirname(path) : resolve(cwd), options)
    const url = jiti.esmResolve(isPath ? path : specifier, { try: true })
    if (url?.startsWith('file:')) return fileURLToPath(url)
    if (tsconfigFault && !isPath) throw tsconfigFault
    const cause = whyUnresolved(isPath ? undefined : specifier, path, cwd)
    throw new CannotRunError(`Cannot find the ${role} ${specifier}: ${cause}.`)
  })
}

function whyUnresolved(packageName: string | undefined, path: string, cwd: string): string {
  if (fs.existsSync(path)) return `${path} has no entry file`
  if (packageName === undefined) return `${path} does not exist`
  const installed = findInstalledPackage(packageName, cwd)
  return installed ? `its entry file is missing from ${installed.directory}` : `no such file or package in ${cwd}`
}

async function evaluate(file: string, options: ImportOptions): Promise<ModuleExports> {
  const { jiti, redirects, tsconfigFault } = await createLoader(dirname(file), options)
  // Node runs plain JavaScript without a tsconfig, and so do we.
  if (tsconfigFault && !/\.[cm]?js$/.test(file)) throw tsconfigFault
  const who = `The ${options.role ?? 'module'} ${relative('.', file)}`
  if (!redirects || !/\.m?js$/.test(file)) return watched(who, () => jiti.import<ModuleExports>(file))
  // Node would load JavaScript by itself, and send its imports to built output that may be stale.
  const source = fs.readFileSync(file, 'utf8')
  const evaluation = { filename: file, async: true, forceTranspile: true }
  return watched(who, async () => (await jiti.evalModule(source, evaluation)) as ModuleExports)
}

interface Loader {
  jiti: Jiti
  /** Whether some package names lead elsewhere than Node would take them. */
  redirects: boolean
  /** Why the nearest tsconfig could not be read. The loader then does without its `paths`. */
  tsconfigFault: unknown
}

async function createLoader(directory: string, options: ImportOptions): Promise<Loader> {
  const { createJiti } = await import('jiti')
  const { standIns } = options
  const isInstalled = directory.split(sep).includes('node_modules')
  let tsconfigFault: unknown
  let paths: TsconfigPaths | undefined
  try {
    paths = isInstalled ? undefined : findTsconfigPaths(directory)
  } catch (error) {
    tsconfigFault = error
  }
  const alias = options.sources && !isInstalled ? await sourceAliases(directory, paths?.candidates) : {}
  // The loader reads `paths` only from a file of the usual name.
  const isReadable = paths !== undefined && basename(paths.file) === 'tsconfig.json'
  if (paths && !isReadable) Object.assign(alias, await pathAliases(directory, paths))
  Object.assign(alias, options.alias)
  const id = join(directory, 'index.js')
  const settings = {
    transform: createCompiler(createJiti, id),
    // The compiler keeps its own results, and knows which of them a tsconfig has outdated.
    fsCache: false,
    tsconfigPaths: isReadable && paths?.file,
    alias: { ...ownAliases(directory), ...alias },
    ...(standIns && { virtualModules: standIns, moduleCache: false }),
  }
  return {
    jiti: createJiti(id, settings),
    redirects: paths !== undefined || Object.keys(alias).length > 0 || standIns !== undefined,
    tsconfigFault,
  }
}

/** Where this package is not installed, as under `npx`, a module that imports it gets the running copy. */
function ownAliases(directory: string): Record<string, string> {
  if (findInstalledPackage(OWN_NAME, directory)) return {}
  const { exports } = createRequire(import.meta.url)(packagePath('package.json')) as { exports: Record<string, string> }
  const entries = Object.entries(exports).map(([subpath, file]) => [OWN_NAME + subpath.slice(1), packagePath(file)])
  return Object.fromEntries(entries)
}

/** An alias that ends in `/` takes the paths below it. Any other wildcard stands for the workspace's packages. */
async function pathAliases(
  directory: string,
  { patterns, candidates }: TsconfigPaths,
): Promise<Record<string, string>> {
  const alias: Record<string, string> = {}
  const written = patterns.map((pattern) => pattern.replace(/\/\*$/, '/')).filter((name) => !name.includes('*'))
  const members = (await workspacePackages(directory)).flatMap(({ manifest }) => manifest.name ?? [])
  for (const name of [...members, ...written]) {
    const places = name.endsWith('/') ? candidates(`${name}any`).map(dirname) : candidates(name)
    const found = places.find(fs.existsSync) ?? (written.includes(name) ? places[0] : undefined)
    if (found) alias[name] = found
  }
  return alias
}

async function sourceAliases(directory: string, candidates?: PathCandidates): Promise<Record<string, string>> {
  const alias: Record<string, string> = {}
  for (const { directory: root, manifest } of await workspacePackages(directory)) {
    const { name } = manifest
    if (!name || !sourceEntry(root) || candidates?.(name).some(fs.existsSync)) continue
    alias[name] = alias[`${name}/src`] = join(root, 'src')
    alias[`${name}/package.json`] = join(root, 'package.json')
  }
  return alias
}

/** The TypeScript entry of a package that is laid out as DSH's are. */
export function sourceEntry(packageDirectory: string): string | undefined {
  return ['index.ts', 'index.mts'].map((name) => join(packageDirectory, 'src', name)).find(fs.existsSync)
}

async function explained<T>(specifier: string, { role = 'module' }: ImportOptions, act: () => Promise<T>): Promise<T> {
  try {
    return await act()
  } catch (cause) {
    if (cause instanceof CannotRunError) throw cause
    const reason = (cause instanceof Error ? cause.message : String(cause))
      .replace(/\s*Require stack:\n- ([^\n]*)[^]*/, ', imported by $1')
      .replaceAll(/\s*\n\s*/g, ' ')
    throw new CannotRunError(`The ${role} ${specifier} does not load: ${reason}`, { cause })
  }
}
