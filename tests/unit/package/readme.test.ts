import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { globSync } from 'tinyglobby'
import { expect, test } from 'vitest'
import { gate } from '../../../src/jobs/gate/gate.ts'
import { repository } from '../../support/cli.ts'
import { blocksOf, examples, pageText } from '../../support/docs.ts'
import { scratch } from '../../support/scratch.ts'

const pages = globSync(['*.md', 'docs/**/*.md', 'corpus/README.md'], { cwd: repository })

function anchorsOf(file: string) {
  const headings = readFileSync(file, 'utf8').match(/(?<=^#+ ).+/gm) ?? []
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\p{L}\w -]/gu, '')
      .replaceAll(' ', '-'),
  )
}

test.for(pages.filter((page) => page.endsWith('.zh.md')))('%s has the examples of its English page', (page) => {
  const code = (name: string) => blocksOf(`../${name}`).map(({ text }) => text.replace(/# .*/g, ''))
  expect(code(page)).toEqual(code(page.replace('.zh.md', '.md')))
})

test('the README installs the tarball that npm packs', () => {
  const { name, version } = JSON.parse(pageText('../package.json'))
  expect(pageText('../README.md')).toContain(`/${name}-${version}.tgz`)
})

test('the log of events.md restores', async () => {
  const cwd = scratch({ 'session.v4.jsonl': examples('events.md', 'jsonl')[0]! })
  expect((await gate({ cwd })).results).toMatchObject([{ status: 'passed', details: { events: 2 } }])
})

test('interface.md has every member of the interface, and every error', () => {
  const source = pageText('../src/contract/api.ts')
  const bodies = source.match(/interface Session(Handle|Persistence) \{[^]*?^\}/gm)!
  const members = bodies.flatMap((body) => body.match(/(?<=^  )[\w[].*?(?=[(:])/gm)!)
  const errors = pageText('../src/contract/errors.ts').match(/(?<=export class )Session\w+/g)!
  expect(members.length).toBe(14)
  expect([...members, ...errors].filter((name) => !pageText('interface.md').includes(name))).toEqual([])
})

test('a README links to every page of the manual', () => {
  const readmes = pageText('../README.md') + pageText('../README.zh.md')
  const unlisted = pages.filter((page) => page.includes('/') && !readmes.includes(`(${page})`))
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
