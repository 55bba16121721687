import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, it } from 'vitest'
import { adapterProject } from '../../../support/adapter-project.ts'
import { cli, cliReport, repository } from '../../../support/cli.ts'
import { examples } from '../../../support/docs.ts'
import { scratch } from '../../../support/scratch.ts'

const example = (language: string) => examples('faults.md', language)[0]!.trimEnd()

it('the failure on the page is what a provider without rollback gets', async () => {
  const mutants = pathToFileURL(join(repository, 'dist/adapters/mutants/adapter.entry.js'))
  const cwd = scratch({
    'adapter.mjs': `import named from '${mutants.href}'\nexport default named('never-rolls-back')`,
  })

  const { stdout } = await cli(['run', 'adapter.mjs', '--only', 'io-errors/failed-append-rolls-back/raw'], { cwd })

  expect(stdout.split('\n')).toEqual(expect.arrayContaining(example('text').split('\n')))
})

it('the outOfReach entry on the page skips the crash checks', async () => {
  const { cwd } = adapterProject({ members: example('ts') })
  const { report } = await cliReport(['run', 'adapter.mjs', '--only', 'crashes'], { cwd })
  expect(new Set(report.results.map(({ details }: any) => details.why))).toEqual(new Set(['not-observable']))
})
