import { join } from 'node:path'
import { PassThrough } from 'node:stream'
import type { WriteStream } from 'node:tty'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { planOutputs } from '../../../src/cli/output.ts'
import { createProgress } from '../../../src/cli/progress.ts'

describe('which reporter writes where', () => {
  const plan = (options: Parameters<typeof planOutputs>[0]) =>
    planOutputs(options).map(({ reporter, file }) => (file ? `${reporter}>${file}` : reporter))

  test.each([
    [{}, ['terminal']],
    [{ json: true as const }, ['json']],
    [{ json: true as const, reporter: ['json'] }, ['json']],
    [{ reporter: ['junit'] }, ['junit']],
    [{ out: 'r.html' }, ['terminal', 'html>r.html']],
    [{ out: 'r' }, ['terminal', 'json>r']],
    [{ out: 'r.html', reporter: ['junit'] }, ['terminal', 'junit>r.html']],
    [{ out: 'r.json', json: true as const }, ['json>r.json', 'json']],
    [{ reporter: ['terminal', 'github', 'html=a=b.html'] }, ['terminal', 'github', 'html>a=b.html']],
    [
      { out: 'o/', reporter: ['junit', 'html'] },
      ['terminal', `junit>${join('o', 'report.xml')}`, `html>${join('o', 'report.html')}`],
    ],
  ])('%j', (options, outputs) => {
    expect(plan(options)).toEqual(outputs)
  })

  test.each([
    [{ reporter: ['tap'] }, 'no reporter named tap'],
    [{ reporter: ['junit'], json: true as const }, 'cannot share standard output'],
    [{ reporter: ['junit', 'html'], out: 'one' }, 'cannot share one'],
  ])('%j cannot run', (options, message) => {
    expect(() => plan(options)).toThrow(message)
  })
})

describe('progress', () => {
  afterEach(() => vi.unstubAllEnvs())
  const stream = (isTTY: boolean) =>
    Object.assign(new PassThrough(), { isTTY, columns: 24, cursorTo: vi.fn(), clearLine: vi.fn() })

  test('is one line that fits the terminal, with nothing raw from an id', () => {
    vi.stubEnv('TERM', 'xterm')
    const terminal = stream(true)
    createProgress(terminal as unknown as WriteStream).update?.({ done: 1, total: 2000, id: '会\u001b[2J/and/so/on' })
    expect(String(terminal.read())).toBe('[1/2,000] ?\\u001b[2J/an')
  })

  test('is silent in a pipe', () => {
    expect(createProgress(stream(false) as unknown as WriteStream).update).toBeUndefined()
  })
})
