// The starter for a DSH checkout or fork: a config that names what is there, an empty baseline, and a CI workflow.

import { existsSync, readdirSync } from 'node:fs'
import { basename, dirname, join, posix, resolve } from 'node:path'
import { groupBy } from '../../base/collections.ts'
import { runGit } from '../../base/git.ts'
import { CannotRunError } from '../../base/job.ts'
import { OWN_NAME } from '../../base/own-package.ts'
import { isWithin, slashPath } from '../../base/paths.ts'
import { nearestTarget } from '../../formats/targets.ts'
import { chooseCatalog } from '../../project/catalog-choice.ts'
import { checkoutAround, providerInWorkspace, WRITER_FILE } from '../../project/checkout.ts'
import type { GateConfig } from '../../project/config/gate.ts'
import { loadConfig } from '../../project/config/load.ts'
import type { UserConfig } from '../../project/config/schema.ts'
import { findInstalledPackage, workspacePackages } from '../../project/packages.ts'
import { baselineText } from '../../report/baseline/file.ts'
import { plural } from '../../report/reporters/text.ts'
import { declarationOf } from '../edge/subject/locate.ts'
import { discoverFixtures, type Fixture } from '../gate/fixtures/discovery.ts'
import { parseFixtureName } from '../gate/fixtures/names.ts'
import { readFixtureHeader } from '../gate/fixtures/read.ts'
import { gate } from '../gate/gate.ts'
import { borrowsFixture } from '../gate/scenarios.ts'
import { quoted, type Starter } from './starter.ts'
import { workflowText } from './workflow.ts'

const CONFIG = 'conformance.config.json'
const BASELINE = 'conformance.baseline.json'
const WORKFLOW = '.github/workflows/session-conformance.yml'

export async function checkoutStarter(cwd: string): Promise<Starter> {
  const { root, writer } = checkoutAround(cwd) ?? {}
  if (root === undefined) throw new CannotRunError(`${cwd} is not within a DSH checkout: there is no ${WRITER_FILE}.`)
  const fixtures = await fixturesIn(root)
  const edges = (await workspacePackages(root))
    .filter(declarationOf)
    .map(({ directory }) => `./${slashPath(root, directory)}`)
  const [catalog, provider] = [await chooseCatalog({ cwd: root }), await providerInWorkspace(root)]
  const against = await mainBranch(root)
  const settings = await gateSettings(root, fixtures)
  const damaged = await damagedAmong(
    fixtures.filter(({ id }) => !settings.unversioned?.includes(id)),
    root,
    writer,
  )
  const config: UserConfig = {
    ...(provider && { adapters: ['dsh'] }),
    ...(fixtures.length > 0 && { gate: { ...settings, ...(damaged.length > 0 && { exclude: damaged }), against } }),
    ...(edges.length > 0 && { edges }),
    release: '.',
    baseline: BASELINE,
  }

  const usesPnpm = existsSync(join(root, 'pnpm-workspace.yaml'))
  const { file: present } = await loadConfig(root)
  const files = {
    ...(!present && { [CONFIG]: `${JSON.stringify(config, null, 2)}\n` }),
    ...(!existsSync(join(root, BASELINE)) && { [BASELINE]: baselineText([]) }),
    [WORKFLOW]: workflowText(usesPnpm, against?.replace(/^origin\//, '')),
  }
  const found = [
    plural(fixtures.length, 'fixture'),
    plural(edges.length, 'edge'),
    catalog.kind === 'module' ? `the catalog ${catalog.name}` : 'no catalog',
    provider ? `the provider ${provider.manifest.name}` : 'no JSONL provider',
  ]
  const install = usesPnpm ? 'pnpm add --save-dev --workspace-root' : 'npm install --save-dev'
  return {
    files: Object.fromEntries(Object.entries(files).map(([id, text]) => [slashPath(cwd, join(root, id)), text])),
    config: present ? config : undefined,
    packages: [],
    steps: [
      `The checkout writes format v${writer ?? '?'}. It has ${found.join(', ')}.`,
      ...damaged.map(
        (id) =>
          `${id} is malformed, which no baseline can accept, so gate.exclude lists it. To see why: npx dsh-conformance gate ${quoted(id)} --catalog reference. Record it again, and remove the entry.`,
      ),
      ...(findInstalledPackage(OWN_NAME, root)
        ? []
        : [`The workflow needs this package. Commit its tarball, and run: ${install} ./<tarball>`]),
      'Run the release gate: npx dsh-conformance verify',
      'To accept what fails today, add --update-baseline, and give each entry its reason.',
    ],
  }
}

/** Without those that git ignores, which CI will not have. */
async function fixturesIn(root: string): Promise<Fixture[]> {
  const { output = '' } = await runGit(
    ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'],
    root,
    'init',
  )
  const ignored = output
    .split('\0')
    .filter(Boolean)
    .map((name) => resolve(root, name))
  return discoverFixtures([root], { dir: root }).filter(
    ({ path, unlisted }) => !unlisted && !ignored.some((each) => isWithin(path, each)),
  )
}

/** The default branch of the remote, or else the branch that is checked out. Nothing before the first commit. */
async function mainBranch(root: string): Promise<string | undefined> {
  for (const ref of ['origin/HEAD', 'origin/main', 'origin/master', 'HEAD']) {
    const { output } = await runGit(['rev-parse', '--verify', '--abbrev-ref', ref], root, 'init')
    if (output?.trim()) return output.trim()
  }
  return undefined
}

/** The reference has to agree, so that a fault in the checkout's catalog cannot get sound fixtures excluded. */
async function damagedAmong(fixtures: Fixture[], cwd: string, writer = 0): Promise<string[]> {
  let paths = fixtures.map(({ id }) => id)
  for (const target of [nearestTarget(writer), undefined]) {
    if (paths.length === 0) break
    const { results } = await gate({ cwd, paths, target }).catch((error) => {
      // A catalog that does not load is for verify to report.
      if (error instanceof CannotRunError) return { results: [] }
      throw error
    })
    paths = results.filter(({ details }) => details.verdict === 'malformed').map(({ id }) => id)
  }
  return paths
}

async function gateSettings(root: string, fixtures: Fixture[]): Promise<GateConfig> {
  const unversioned: string[] = []
  for (const { id, path } of fixtures) {
    // A header that cannot be read is for the gate to report.
    const header = await readFixtureHeader(path, {}).catch(() => undefined)
    if (header && !('version' in header)) unversioned.push(id)
  }
  const parents = fixtures.filter(
    ({ id, path }) => parseFixtureName(basename(path))?.role === 0 && !unversioned.includes(id),
  )
  const folders = new Set(parents.map(({ path }) => dirname(path)))
  // A glob also takes in the scenarios that are added later, but fails for a folder that is none.
  const scenarios = [...groupBy([...folders], (folder) => dirname(folder))].flatMap(([home, own]) => {
    const isScenario = (name: string): boolean => folders.has(join(home, name)) || borrowsFixture(join(home, name))
    const isWhole = readdirSync(home, { withFileTypes: true }).every(
      (each) => !each.isDirectory() || isScenario(each.name),
    )
    return isWhole ? posix.join(slashPath(root, home), '*') : own.map((folder) => slashPath(root, folder) || '.')
  })
  return { ...(scenarios.length > 0 && { scenarios }), ...(unversioned.length > 0 && { unversioned }) }
}
