// An edge outside a DSH checkout. The first builds on our v4, and each later one on the last that the project has.

import { realpathSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { glob } from 'tinyglobby'
import { slashPath } from '../../../base/paths.ts'
import { NEWEST_VERSION } from '../../../formats/targets.ts'
import { ROLES } from '../../../project/edge-package.ts'
import { sourceEntry } from '../../../project/modules.ts'
import { readPackage } from '../../../project/packages.ts'
import type { Starter } from '../starter.ts'
import { type EdgePackage, type EdgePlacement, edgesAmong, templates } from './plan.ts'

const OWN_FILES = ['src/index.ts', 'src/previous.ts', 'conformance/adapter.ts', 'conformance/catalog.ts']
const SEARCH_DEPTH = 4

export async function standalonePlan(place: { cwd: string; dir?: string }): Promise<EdgePlacement> {
  const cwd = realpathSync(place.cwd)
  // A folder that is asked for again gets the same files again.
  const isElsewhere = ({ directory }: EdgePackage): boolean => !place.dir || directory !== resolve(cwd, place.dir)
  const earlier = (await startedEdges(cwd)).filter(isElsewhere)
  const last = earlier.at(-1)
  const from = last?.metadata.to ?? NEWEST_VERSION
  const name = `session-format-v${from}-to-v${from + 1}`
  const folder = place.dir ?? slashPath(cwd, join(last ? dirname(last.directory) : cwd, name))
  const pathTo = (target: string): string => slashPath(resolve(cwd, folder), target)
  const manifest = {
    name,
    private: true,
    type: 'module',
    exports: { '.': './src/index.ts' },
    dsh: {
      sessionFormatMigration: {
        from,
        to: from + 1,
        export: '.',
        ...Object.fromEntries(ROLES.map((role) => [role, role])),
      },
    },
    ...(last && { dependencies: { [String(last.manifest.name)]: `file:${pathTo(last.directory)}` } }),
    peerDependencies: { 'dsh-session-conformance': '*' },
  }
  const files = await templates(OWN_FILES)
  return {
    folder,
    files: { 'package.json': jsonText(manifest), ...files, ...(last && stackedFiles(files, name, earlier, pathTo)) },
    config: {
      catalog: `./${folder}/conformance/catalog.ts`,
      adapters: [`./${folder}/conformance/adapter.ts`],
      edges: earlier.map(({ directory }) => `./${slashPath(cwd, directory)}`),
    },
    packages: ['dsh-session-conformance', 'vitest'],
    steps: [
      ...(last ? [`For its own tests, link the edge before it: run npm install in ${folder}.`] : []),
      'Run the laws and every suite at the new version: npx dsh-conformance verify',
    ],
  }
}

/** The edges from v4 on that lie below `cwd` with their sources. */
async function startedEdges(cwd: string): Promise<EdgePackage[]> {
  const manifests = await glob('**/package.json', { cwd, deep: SEARCH_DEPTH, ignore: ['**/node_modules/**'] })
  const folders = manifests.map((manifest) => resolve(cwd, manifest, '..')).filter((folder) => sourceEntry(folder))
  return edgesAmong(folders.map(readPackage)).filter(({ metadata }) => metadata.to > NEWEST_VERSION)
}

/** The files that differ where the format before is the project's own. */
function stackedFiles(
  files: Starter['files'],
  name: string,
  earlier: EdgePackage[],
  pathTo: (target: string) => string,
): Starter['files'] {
  const { manifest, metadata, directory } = earlier.at(-1) as EdgePackage
  const from = metadata.to
  const paths = earlier.map((each) => [each.manifest.name, [pathTo(sourceEntry(each.directory) as string)]])
  const compilerOptions = { module: 'nodenext', strict: true, noEmit: true, allowImportingTsExtensions: true }
  const previous = String(files['src/previous.ts'])
    .replace(/import \{ referenceEdge \}.*/, `import * as before from '${manifest.name}'`)
    .replace(/NAME = .*/, `NAME = '${name}'`)
    .replace(/FROM = .*/, `FROM = ${from}`)
    .replace(/TO = .*/, `TO = ${from + 1}`)
    .replace(/(targetCodec|targetHeaderValidator|targetRestorer):/g, (_, role: 'targetCodec') => `${metadata[role]}:`)
    .replace('referenceEdge(FROM)', 'before')
  const catalog = `// The catalog of the format before with this edge on top, for the gate and for refresh.

import { extendCatalog } from 'dsh-session-conformance'
import below from '../${pathTo(directory)}/conformance/catalog.ts'
import * as edge from '../src/index.ts'

export default extendCatalog(below, edge)
`
  return {
    'src/previous.ts': previous,
    'conformance/catalog.ts': catalog,
    'tsconfig.json': jsonText({ compilerOptions: { ...compilerOptions, paths: Object.fromEntries(paths) } }),
  }
}

function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`
}
