// Each report as the program that is meant to read it does: a browser, an XML parser, a shell.

import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type Browser, chromium, type Page } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import type { Report } from '../../src/report/model.ts'
import { html } from '../../src/report/reporters/html/html.ts'
import { junit } from '../../src/report/reporters/junit.ts'
import { rerunCommand } from '../../src/report/reporters/rerun.ts'
import { printable } from '../../src/report/reporters/text.ts'
import { failed, HOSTILE, hostileReport, passed, refused, reportOf, skipped, view } from '../support/reports.ts'
import { scratch } from '../support/scratch.ts'

test('xmllint reads the JUnit report, with hostile text as text', () => {
  const input = junit(hostileReport(), view)
  const query = (path: string) => execFileSync('xmllint', ['--xpath', path, '-'], { input, encoding: 'utf8' }).trimEnd()
  expect(['testcase', 'failure', 'skipped', 'img'].map((name) => query(`count(//${name})`))).toEqual([
    '6',
    '3',
    '2',
    '0',
  ])
  expect(query('sum(//testsuite/@failures) = /testsuites/@failures')).toBe('true')
  expect(query('string(//testcase/@name)')).toBe(printable(`a/${HOSTILE}`))
})

test.each(['it\'s $(true) `a` *\\ !b "c" ~', "a\n\u001b[2J\\u0041 '", '--srv--/会话'])(
  'a shell gives the rerun command its id back: %j',
  (id) => {
    const command = rerunCommand(reportOf('gate', []), id, ['printf', '%s\\0'], 'linux')
    const words = execFileSync('bash', ['-c', command], { encoding: 'utf8' }).split('\0')
    expect(words.at(-2)?.replace(/^--only=/, '')).toBe(id)
  },
)

describe('the HTML report in Chromium', () => {
  let browser: Browser
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' })
  })
  afterAll(() => browser.close())

  /** The test fails if the page asks for anything else, or logs an error. */
  async function open(report: Report, options = {}) {
    const url = pathToFileURL(join(scratch({ 'report.html': html(report, view) }), 'report.html')).href
    const page = await browser.newPage(options)
    const trouble: string[] = []
    page.on('request', (request) => request.url() !== url && trouble.push(request.url()))
    page.on('console', (message) => trouble.push(message.text()))
    page.on('pageerror', (error) => trouble.push(error.message))
    onTestFinished(async () => {
      await page.close()
      expect(trouble).toEqual([])
    })
    await page.goto(url)
    return page
  }
  const shown = (page: Page) => page.locator('#results > details:not([hidden]) > summary code').allTextContents()

  const cuts = [
    { from: 0, to: 74, outcome: '0 events' },
    { from: 75, to: 99, outcome: 'refused', failed: true },
  ]
  const steps = [
    { operation: 'open', path: 'stage' },
    { operation: 'link', path: 'target', fault: 'EIO' },
  ]
  const run = reportOf('run', [
    passed('torn/cut/raw'),
    failed('torn/cut/zstd', { steps }, { cuts }),
    passed('handles/close/raw'),
    skipped('handles/live', 'needs-hook'),
  ])

  test('hostile text stays text', async () => {
    const page = await open(hostileReport())
    expect(await shown(page)).toContain(printable(`a/${HOSTILE}`))
    expect(await page.locator('img, body script').count()).toBe(1)
    expect(await page.evaluate('window.hacked')).toBeUndefined()
  })

  test('shows suites by encoding, the strip of cuts, and the faulted step', async () => {
    const page = await open(run)
    expect(await page.locator('.suites tr').first().locator('th').allTextContents()).toEqual([
      'suite',
      'raw',
      'zstd',
      'any encoding',
    ])
    expect(await page.locator('.suites tbody tr').first().locator('td').allTextContents()).toEqual([
      'torn',
      '1 passed',
      '1 failed',
      '',
    ])
    const [strip, bad] = [
      await page.locator('.strip').boundingBox(),
      await page.locator('.strip .failed').boundingBox(),
    ]
    expect(bad!.width / strip!.width).toBeCloseTo(0.25)
    expect(await page.locator('.steps .fault').innerText()).toMatch(/link\s+target\s+EIO/)
  })

  test('is usable by keyboard alone', async () => {
    const page = await open(run)
    await page.keyboard.press('/')
    await page.keyboard.type('handles/ RAW')
    expect(await shown(page)).toEqual(['handles/close/raw'])
    await page.keyboard.press('ArrowDown')
    await page.keyboard.press('Enter')
    expect(await page.locator('details[open]:not([hidden])').count()).toBe(1)

    await page.getByRole('searchbox').fill('')
    await page.keyboard.press('Tab')
    await page.keyboard.press('Space')
    expect(await shown(page)).toEqual(['torn/cut/zstd', 'handles/live'])
  })

  test('follows the colour scheme, and fits a phone', async () => {
    const [light, dark] = [
      await open(run),
      await open(hostileReport(), { colorScheme: 'dark', viewport: { width: 360, height: 700 } }),
    ]
    const background = 'getComputedStyle(document.body).backgroundColor'
    expect(await light.evaluate(background)).not.toBe(await dark.evaluate(background))
    expect(await dark.evaluate('document.documentElement.scrollWidth')).toBe(360)
  })

  test('lays out one page of 10,000 results at a time, and searches them all', async () => {
    const results = Array.from({ length: 10_000 }, (_, index) =>
      index % 10 ? passed(`case-${index}/`, { verdict: 'restored', sourceVersion: 4 }) : refused(`case-${index}/`),
    )
    const page = await open(reportOf('gate', results))
    expect(await shown(page)).toHaveLength(200)
    await page.getByRole('button', { name: 'Show more' }).click()
    expect(await shown(page)).toHaveLength(400)
    await page.locator('#search').fill('case-9999/')
    expect(await shown(page)).toEqual(['case-9999/'])
    await page.locator('.causes button').click()
    expect(await page.locator('#matches').innerText()).toBe('1,000 of 10,000')
  })
})
