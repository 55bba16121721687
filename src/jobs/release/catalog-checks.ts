// Checks that the catalog package depends on every edge, and that its generated module assembles them.

import { listItems, withoutComments } from '../../project/source-text.ts'
import type { Finding } from '../../report/model.ts'
import { notApplicable, type ReleaseCheck } from './check.ts'
import type { Checkout } from './checkout.ts'
import { problem } from './codes.ts'
import { CATALOG_DIRECTORY, CATALOG_MANIFEST, type EdgeManifest, type Packages } from './packages.ts'

const GENERATED = `${CATALOG_DIRECTORY}/src/generated.ts`

export function catalogChecks(checkout: Checkout, packages: Packages): ReleaseCheck[] {
  return [
    {
      id: 'catalog/dependencies',
      title: 'the catalog depends on every edge, and has the session package as a peer',
      async run() {
        if (packages.edges.length === 0) notApplicable('the checkout has no edge yet')
        return dependencyFaults(packages)
      },
    },
    {
      id: 'catalog/generated',
      title: "the generated catalog assembles every edge up to the writer's version",
      async run() {
        if (packages.edges.length === 0) notApplicable('the checkout has no edge yet')
        if (!checkout.has(`${CATALOG_DIRECTORY}/src`))
          return [problem('part-missing', 'the catalog package has no sources', `${CATALOG_DIRECTORY}/src`)]
        if (!checkout.has(GENERATED)) return [problem('catalog-stale', 'the generated catalog is missing', GENERATED)]
        const edges = await Promise.all(packages.edges.map(({ read }) => read()))
        const faults = assemblyFaults(withoutComments(await checkout.text(GENERATED)), edges, await checkout.writer())
        return faults.map((fault) => problem('catalog-stale', fault, GENERATED))
      },
    },
  ]
}

async function dependencyFaults(packages: Packages): Promise<Finding[]> {
  const { dependencies, peerDependencies, devDependencies } = await packages.catalog()
  const session = `${await packages.prefix()}session`
  const lacking = (await packages.soundEdges()).filter(({ name }) => !Object.hasOwn(dependencies, name))
  const faults = [
    ...lacking.map(({ name }) => `dependencies lacks ${name}`),
    session in dependencies && `dependencies must not have ${session}`,
    !(session in peerDependencies) && `peerDependencies lacks ${session}`,
    !(session in devDependencies) && `devDependencies lacks ${session}`,
  ]
  return faults
    .filter((fault) => fault !== false)
    .map((fault) => problem('catalog-dependency-wrong', fault, CATALOG_MANIFEST))
}

/** What the generator would have written is compared by meaning, because its template differs between releases and forks. */
function assemblyFaults(source: string, edges: EdgeManifest[], writer: number): string[] {
  const parts = edges.map(({ metadata }) => metadata)
  const last = parts.slice(-1)
  const options = {
    currentVersion: [String(writer)],
    codecs: [
      ...parts.slice(0, 1).map(({ sourceCodec }) => sourceCodec),
      ...parts.map(({ targetCodec }) => targetCodec),
    ],
    migrations: parts.map(({ migration }) => migration),
  }
  const wrongOptions = Object.entries(options).flatMap(([option, expected]) => {
    const [, list, single] = new RegExp(`\\b${option}\\s*:\\s*(?:\\[([^\\]]*)\\]|(\\w+))`).exec(source) ?? []
    const found = listItems(list ?? single ?? '').join(', ')
    return found === expected.join(', ')
      ? []
      : [`${option} should be ${expected.join(', ')}, but is ${found || 'missing'}`]
  })
  const modules = new Set(source.match(/(?<=\bfrom\s*['"])[^'"]+/g))
  const unimported = edges
    .map(({ name, metadata }) => name + metadata.export.slice(1))
    .filter((module) => !modules.has(module))
  const uncalled = last
    .flatMap(({ targetRestorer, targetHeaderValidator }) => [targetRestorer, targetHeaderValidator])
    .filter((name) => !source.includes(`${name}(`))
  return [
    ...wrongOptions,
    ...unimported.map((module) => `nothing is imported from ${module}`),
    ...uncalled.map((name) => `${name} of the last edge is never called`),
  ]
}
