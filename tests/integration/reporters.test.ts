// Each report as the program that is meant to read it does: a browser, an XML parser, a shell.

import { execFileSync, spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type Browser, chromium, type Page } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { plantLog } from '../../src/logs/bytes/encode.ts'
import type { Report } from '../../src/report/model.ts'
import { html } from '../../src/report/reporters/html/html.ts'
import { junit } from '../../src/report/reporters/junit.ts'
import { rerunCommand } from '../../src/report/reporters/rerun.ts'
import { printable } from '../../src/report/reporters/text.ts'
import { cli } from '../support/cli.ts'
import { failed, HOSTILE, hostileReport, passed, refused, reportOf, skipped, view } from '../support/reports.ts'
import { scratch } from '../support/scratch.ts'
import { chatLog } from '../support/stores.ts'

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
  async function open(report: Report | string, options = {}) {
    const text = typeof report === 'string' ? report : html(report, view)
    const url = pathToFileURL(join(scratch({ 'report.html': text }), 'report.html')).href
    const page = await browser.newPage(options)
    const trouble: string[] = []
    page.on('request', (request) => request.url().split('#')[0] !== url && trouble.push(request.url()))
    page.on('console', (message) => trouble.push(message.text()))
    page.on('pageerror', (error) => trouble.push(error.message))
    onTestFinished(async () => {
      await page.close()
      expect(trouble).toEqual([])
    })
    await page.goto(url)
    await loaded(page)
    return page
  }
  const loaded = (page: Page) => page.waitForSelector('#results:not([aria-busy])', { state: 'attached' })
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

  test('50,000 failures make a small page that is searched whole, and has an address for the last', async () => {
    const results = Array.from({ length: 50_000 }, (_, index) =>
      refused(`case-${index}/`, index % 10 ? {} : { code: 'rare' }),
    )
    const text = html(reportOf('gate', results), view)
    expect(text.length).toBeLessThan(5_000_000)
    const page = await open(text)
    expect(await shown(page)).toHaveLength(200)
    await page.getByRole('button', { name: 'Show more' }).click()
    expect(await shown(page)).toHaveLength(400)
    await page.locator('#search').fill('case-49999/')
    expect(await shown(page)).toEqual(['case-49999/'])
    await page.getByRole('button', { name: 'rare' }).click()
    expect(await page.locator('#matches').innerText()).toBe('5,000 of 50,000')
    await page.goto(page.url().replace(/#.*/, '#result=case-49998%2F'))
    await page.reload()
    await loaded(page)
    expect(await focusedRow(page)).toBe('case-49998/')
  })

  const focusedRow = (page: Page) => page.locator('summary:focus code').textContent()

  test('a result has an address, whatever its id', async () => {
    const page = await open(hostileReport())
    const row = page.locator('#results > details').nth(1)
    const address = new URL((await row.getByRole('link').getAttribute('href'))!, page.url()).href
    await page.goto('about:blank')
    await page.goto(address)
    expect(await focusedRow(page)).toBe(printable(`${HOSTILE}/b`))
  })

  test('a reload and Back keep the controls and the list in step', async () => {
    const page = await open(run)
    const state = async () => [
      await page.getByRole('searchbox').inputValue(),
      await page.getByRole('checkbox', { name: 'skipped' }).isChecked(),
      await shown(page),
    ]
    const filtered = ['handles', false, ['handles/close/raw']]
    await page.getByRole('searchbox').fill('handles')
    await page.getByRole('checkbox', { name: 'skipped' }).uncheck()
    await page.reload()
    expect(await state()).toEqual(filtered)

    await page.getByRole('button', { name: 'torn' }).click()
    expect(await state()).toEqual(['', true, ['torn/cut/zstd', 'torn/cut/raw']])
    await page.goBack()
    await expect.poll(state).toEqual(filtered)

    await page.goto('about:blank')
    await page.goBack()
    expect(await state()).toEqual(filtered)
  })

  test('a button lists as many rows as it counts, and every cause can be shown', async () => {
    const codes = Array.from({ length: 14 }, (_, index) => `code${'-x'.repeat(index)}`)
    const results = [...codes.map((code) => failed(`live/${code}`, { code })), passed('model/live/a')]
    const page = await open(reportOf('run', results))
    await page.getByRole('button', { name: 'live', exact: true }).click()
    expect(await shown(page)).toHaveLength(14)
    await page.getByText('2 more causes').click()
    for (const code of [codes[0]!, codes.at(-1)!]) {
      await page.locator('.causes').getByRole('button', { name: code, exact: true }).click()
      expect(await shown(page)).toEqual([`live/${code}`])
    }
    await page.locator('#group').click()
    expect(await shown(page)).toHaveLength(15)
  })

  test('a search looks at what a row says, and not at its labels or its command', async () => {
    const page = await open(reportOf('gate', [refused('a'), refused('b', { message: 'the version is odd' })]))
    await page.getByRole('searchbox').fill('version')
    expect(await shown(page)).toEqual(['b'])
    await page.getByRole('searchbox').fill('conformance')
    expect(await shown(page)).toEqual([])
  })

  test('an owner sees which conversation it is, what to do first, and a command that runs', async () => {
    const cwd = scratch()
    const sessions = join(cwd, 'my sessions')
    await plantLog(sessions, chatLog(4, { id: 'twice', cwd: '/srv/a' }), 'none')
    await plantLog(sessions, chatLog(4, { id: 'twice', cwd: '/srv/b' }), 'none')
    await cli(['audit', 'my sessions', '--target', '4', '--out', 'report.html'], { cwd })
    const page = await open(readFileSync(join(cwd, 'report.html'), 'utf8'))

    expect(await page.locator('.panel').first().innerText()).toMatch(/^What to do first\s+DSH will list no session/)
    await page.getByRole('button', { name: 'Show the 2 conversations that failed' }).click()
    expect(await shown(page)).toHaveLength(2)
    expect(await page.locator('summary b').first().innerText()).toBe('1970-01-01 00:00 UTC, /srv/a, 1 turn')
    expect(await page.locator('main').innerText()).not.toMatch(/breaksListing|sourceVersion|\b(true|false|null)\b/)

    await page.locator('#results summary').first().focus()
    await page.keyboard.press('Tab')
    await page.keyboard.press('Enter')
    const command = await page.evaluate<string>('getSelection().toString()')
    const { status, stdout } = spawnSync('bash', ['-c', command], { cwd, encoding: 'utf8' })
    expect([status, /FAIL \d+ failed/.exec(stdout)?.[0]]).toEqual([1, 'FAIL 1 failed'])
  })

  test.for([1280, 390])('at %i pixels, no id or bar hides a reason or the focused row', async (width) => {
    const folder = 'packages/session/snapshots/a-very-long-folder/and-another-very-long-folder/'.repeat(2)
    const because = 'the plugin wrote this member before the rule was there, and we keep the log'
    const results = Array.from({ length: 60 }, (_, index) => refused(`${folder}${index}/session.jsonl`))
    results.push({ ...refused(`${folder}known`, {}, { expectedBecause: because }), status: 'expected' })
    const page = await open(reportOf('gate', results), { viewport: { width, height: 700 } })
    const rows = page.locator('#results > details > summary')

    expect(await rows.first().locator('code').innerText()).toBe('0/session.jsonl')
    const reason = rows.last().getByText(because)
    expect(await reason.isVisible()).toBe(true)
    expect(await reason.evaluate((it) => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight)).toBe(
      true,
    )

    await rows.last().focus()
    for (let step = 0; step < 25; step++) {
      await page.keyboard.press('ArrowUp')
      const [bar, row] = [await page.locator('.controls').boundingBox(), await page.locator(':focus').boundingBox()]
      expect(row!.y).toBeGreaterThanOrEqual(Math.max(0, bar!.y + bar!.height))
    }
  })

  test('on a phone, a wide table keeps its first column', async () => {
    const results = [0, 1, 2, 3, 4].map((sourceVersion) =>
      passed(`s${sourceVersion}`, { state: 'current', sourceVersion }),
    )
    const page = await open(reportOf('audit', results), { viewport: { width: 390, height: 700 } })
    const cell = page.getByRole('cell', { name: 'current', exact: true })
    const before = await cell.boundingBox()
    expect(
      await page.locator('.table').evaluate((table) => ((table.scrollLeft = 999), table.scrollLeft)),
    ).toBeGreaterThan(0)
    expect(await cell.boundingBox()).toEqual(before)
  })
})
