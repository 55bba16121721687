import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { globSync } from 'tinyglobby'
import { expect, test } from 'vitest'
import { cli, repository } from '../../support/cli.ts'
import { argumentsOf, examples, pageText } from '../../support/docs.ts'

const pages = globSync(['*.md', 'docs/*.md', 'corpus/README.md'], { cwd: repository })

function anchorsOf(file: string) {
  const headings = readFileSync(file, 'utf8').match(/(?<=^#+ ).+/gm) ?? []
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )
}

test('the failure in the README is what the command prints', async () => {
  const [command, ...shown] = examples('../README.md', 'console')[0]!.split('\n')
  const { stdout } = await cli(argumentsOf(command!.replace('$ ', '')), { env: { FORCE_COLOR: '0' } })
  expect(stdout.replace(/(?<=rerun +)node \S+/, 'dsh-conformance')).toBe(shown.join('\n'))
})

test('the README links to every page of the manual', () => {
  const unlisted = pages.filter((page) => page.includes('/') && !pageText('../README.md').includes(`(${page})`))
  expect(unlisted).toEqual([])
})

test.for(pages)('every link in %s leads to a file and a heading', (page) => {
  const file = join(repository, page)
  const links = [...readFileSync(file, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)]
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(dirname(file), path) : file
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor))
  })
  expect(broken.map(([link]) => link)).toEqual([])
})
