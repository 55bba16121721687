import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Ajv } from 'ajv'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { github } from '../../../src/report/reporters/github.ts'
import { junit } from '../../../src/report/reporters/junit.ts'
import { markdown } from '../../../src/report/reporters/markdown.ts'
import { repository } from '../../support/cli.ts'
import { failed, hostileReport, passed, refused, reportOf, skipped, view } from '../../support/reports.ts'

afterEach(() => vi.unstubAllEnvs())

test('JUnit has a suite for each folder and a case for each result', () => {
  const expected = { ...failed('b/known'), status: 'expected' as const, details: { expectedBecause: 'Known.' } }
  expect(junit(reportOf('run', [passed('a/ok'), failed('a/bad'), skipped('b/not', 'needs-hook'), expected]), view))
    .toMatchInlineSnapshot(`
      "<?xml version="1.0" encoding="UTF-8"?>
      <testsuites name="run: acme, format v4" tests="4" failures="1" errors="0">
        <testsuite name="a" tests="2" failures="1" errors="0" skipped="0">
          <testcase name="a/bad" classname="a"><failure message="A rule is broken." type="rule-broken">A rule is broken.
        code      rule-broken

      Rerun: dsh-conformance run --only a/bad</failure></testcase>
          <testcase name="a/ok" classname="a"/>
        </testsuite>
        <testsuite name="b" tests="2" failures="0" errors="0" skipped="2">
          <testcase name="b/not" classname="b"><skipped message="needs-hook: it lacks something"/></testcase>
          <testcase name="b/known" classname="b"><skipped message="Expected to fail: Known."/></testcase>
        </testsuite>
      </testsuites>
      "
    `)
})

describe('GitHub annotations', () => {
  test('name the file from the top of the checkout', () => {
    vi.stubEnv('GITHUB_WORKSPACE', join(repository, 'top'))
    const report = reportOf('gate', [refused('a,b/session.jsonl', { message: '100% wrong', column: 7 })])
    const [annotation, summary] = github(report, { ...view, baseDir: join(repository, 'top/pkg') }).split('\n')
    expect(annotation).toMatch(
      /^::error file=pkg\/a%2Cb\/session.jsonl,line=3,col=7,title=a%2Cb\/session.jsonl::100%25 wrong%0A/,
    )
    expect(summary).toBe('::notice title=gate%3A acme%2C format v4::FAIL 1 failed')
  })

  test('give every cause its turn before any repeat', () => {
    const report = reportOf('gate', [refused('a'), refused('b'), refused('c', { code: 'seq-gap' })])
    expect(github(report, view).match(/(?<=title=)\w(?=::)/g)).toEqual(['a', 'c', 'b'])
  })

  test('are one line each, whatever the text', () => {
    const commands = github(hostileReport(), view)
      .trimEnd()
      .split(/[\r\n]/)
    expect(commands.map((line) => /^::(\w+) /.exec(line)?.[1])).toEqual(['error', 'error', 'error', 'notice'])
  })
})

describe('Markdown', () => {
  test('gives the counts and each cause', () => {
    expect(markdown(reportOf('gate', [passed('ok'), refused('a'), refused('b')]), view)).toMatchInlineSnapshot(`
      "## FAIL gate: acme, format v4

      **1 passed, 2 failed**

      ### FAIL \`a\`

      \`\`\`text
      A rule is broken.
        at        a:3
        code      unknown-event-type
      \`\`\`

      Also:

      - \`b:3\`

      \`\`\`sh
      dsh-conformance gate --only a
      \`\`\`
      "
    `)
  })

  test('holds hostile text only within code, or escaped', () => {
    const outsideCode = markdown(hostileReport(), view)
      .replace(/^(`{3,})\w+\n[^]*?\n\1$/gm, '')
      .replace(/\\./g, '')
      .replace(/(`+) .*? \1(?!`)/g, '')
    expect(outsideCode).not.toMatch(/[<>$&]/)
  })
})

describe('the JSON Schema', () => {
  const committed = readFileSync(join(repository, 'reports/report.schema.json'), 'utf8')

  test('is what the type generates; npm run schema renews it', () => {
    const jiti = join(repository, 'node_modules/jiti/lib/jiti-cli.mjs')
    const generated = execFileSync(process.execPath, [jiti, 'scripts/report-schema.ts', '--print'], { cwd: repository })
    expect(JSON.parse(committed)).toEqual(JSON.parse(String(generated)))
  })

  test('accepts a report with members of its own, and refuses a wrong one', () => {
    const validate = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(committed))
    expect(validate({ ...hostileReport(), more: 1 })).toBe(true)
    expect(validate(reportOf('run', [{ ...passed('a'), status: 'fine' as never }]))).toBe(false)
  })
})
