// Checks each edge package, and that together they lead from v0 to the writer.

import { groupBy } from '../../base/collections.ts'
import { WRITER_FILE } from '../../project/checkout.ts'
import { exportMismatches, ROLES } from '../../project/edge-package.ts'
import type { Finding } from '../../report/model.ts'
import { type ReleaseCheck } from './check.ts'
import type { Checkout } from './checkout.ts'
import { problem } from './codes.ts'
import type { EdgeManifest, Packages } from './packages.ts'
import { importSource, notJudged, STAND_IN } from './sources.ts'

export function edgeChecks(checkout: Checkout, packages: Packages, scope: string | undefined): ReleaseCheck[] {
  const previousOf = async ({ metadata }: EdgeManifest) =>
    (await packages.soundEdges()).find((edge) => edge.metadata.from === metadata.from - 1)

  const chain: ReleaseCheck = {
    id: 'edges/chain',
    title: 'one edge leads from each version below the writer, and none from the writer on',
    run: async () => chainFaults(packages, await checkout.writer()),
  }
  const each = packages.edges.flatMap(({ label, read }): ReleaseCheck[] => [
    {
      id: `edges/${label}/manifest`,
      title: 'the package declares an adjacent edge that continues the previous one',
      async run() {
        const edge = await read()
        const prefixes = [await packages.prefix(), ...(scope ? [`${scope}/dsh-`, `${scope}/`] : [])]
        return [...namingFaults(edge, label, prefixes), ...continuityFaults(edge, await previousOf(edge))]
      },
    },
    {
      id: `edges/${label}/exports`,
      title: 'the sources export what the metadata declares',
      async run() {
        const edge = await read()
        return exportFaults(checkout, edge, await previousOf(edge))
      },
    },
  ])
  return [chain, ...each]
}

async function chainFaults(packages: Packages, writer: number): Promise<Finding[]> {
  // An edge with unsound metadata is taken at its directory's word, so that its one fault is not told twice.
  const sound = new Map((await packages.soundEdges()).map(({ directory, metadata }) => [directory, metadata.from]))
  const starts = groupBy(
    packages.edges,
    ({ directory, label }) => sound.get(directory) ?? Number.parseInt(label.slice(1)),
  )
  const findings: Finding[] = []
  let next = 0
  for (const [from, edges] of [...starts].filter(([from]) => from >= 0).toSorted(([a], [b]) => a - b)) {
    const file = `${edges[0].directory}/package.json`
    if (from >= writer) {
      findings.push(
        problem(
          'edge-chain-broken',
          `an edge starts at v${from}, so the chain does not end at the writer, v${writer}`,
          file,
        ),
      )
      continue
    }
    if (edges.length > 1)
      findings.push(
        problem(
          'edge-chain-broken',
          `${edges.length} edges start at v${from}: ${edges.map(({ label }) => label).join(', ')}`,
          file,
        ),
      )
    findings.push(...gap(next, from))
    next = from + 1
  }
  return [...findings, ...gap(next, writer)]
}

function gap(from: number, to: number): Finding[] {
  return from < to ? [problem('edge-chain-broken', `no edge leads from v${from} to v${to}`, WRITER_FILE)] : []
}

function namingFaults(
  { name, file, metadata: { from, to } }: EdgeManifest,
  label: string,
  prefixes: string[],
): Finding[] {
  if (to !== from + 1)
    return [problem('edge-not-adjacent', `the edge leads from v${from} to v${to}, which are not adjacent`, file)]
  const step = `v${from}-to-v${to}`
  const names = prefixes.map((prefix) => `${prefix}session-format-${step}`)
  return [
    ...(names.includes(name)
      ? []
      : [problem('edge-misnamed', `the name must be ${names.join(' or ')}, not ${name}`, file)]),
    ...(label === step
      ? []
      : [problem('edge-misnamed', `the directory says ${label}, but the metadata says ${step}`, file)]),
  ]
}

function continuityFaults(
  { file, dependencies, metadata }: EdgeManifest,
  previous: EdgeManifest | undefined,
): Finding[] {
  if (!previous) return []
  const findings: Finding[] = []
  if (metadata.sourceCodec !== previous.metadata.targetCodec) {
    findings.push(
      problem(
        'edge-not-continued',
        `the source codec ${metadata.sourceCodec} does not continue ${previous.metadata.targetCodec}`,
        file,
      ),
    )
  }
  if (!Object.hasOwn(dependencies, previous.name)) {
    findings.push(problem('edge-dependency-missing', `the package must depend on ${previous.name}`, file))
  }
  return findings
}

async function exportFaults(
  checkout: Checkout,
  edge: EdgeManifest,
  previous: EdgeManifest | undefined,
): Promise<Finding[]> {
  const { directory, file, metadata } = edge
  if (!checkout.has(`${directory}/src`)) return [problem('part-missing', 'the edge has no sources', `${directory}/src`)]
  const { exports, missing } = await importSource(checkout, entryOf(edge))
  const faults = exportMismatches(metadata, exports).map((mismatch) => problem('edge-export-mismatch', mismatch, file))
  if (missing.length > 0) {
    if (ROLES.some((role) => isUnknown(exports[metadata[role]]))) throw notJudged(missing, file)
    return [...faults, problem('import-stood-in', `judged without ${missing.join(', ')}, which is not installed`, file)]
  }

  // Whether the previous edge loads is for its own check to say.
  const before = previous && (await importSource(checkout, entryOf(previous)).catch(() => undefined))
  const released = before?.missing.length === 0 && before.exports[previous!.metadata.targetCodec]
  if (faults.length > 0 || !released || released === exports[metadata.sourceCodec]) return faults
  const copied = problem(
    'edge-not-continued',
    `${metadata.sourceCodec} is not the object that ${previous!.name} exports`,
    file,
  )
  return [{ ...copied, severity: 'warning' }]
}

/** Whether a part, or a version that it states, may come from a package that is missing. */
function isUnknown(part: unknown): boolean {
  const { fromVersion, toVersion, version } = Object(part)
  return (
    part === undefined ||
    [part, fromVersion, toVersion, version].some((each) => each === STAND_IN || Number.isNaN(each))
  )
}

function entryOf({ directory, metadata }: EdgeManifest): string {
  return `${directory}/src/${metadata.export === '.' ? 'index' : metadata.export.replace(/^\.\/(src\/)?/, '')}`
}
