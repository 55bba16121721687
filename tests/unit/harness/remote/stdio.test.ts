import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { stdioAdapter } from '../../../../adapters/stdio.ts'
import { repository } from '../../../support/cli.ts'
import { isRunning } from '../../../support/processes.ts'
import { scratch } from '../../../support/scratch.ts'

const port = (name: string, way = '') =>
  `"${process.execPath}" "${join(repository, 'tests/fixtures/ports', name)}" ${way}`
const storage = { storage: null }
const patiently = { timeout: 30_000 }

async function echo() {
  const { persistence, connection } = await (await stdioAdapter({ command: port('echo.mjs') })).mount(storage)
  onTestFinished(() => connection.kill())
  return persistence
}

describe('a served adapter', () => {
  test('gets strings as they were, absent arguments as absent, and may log', async () => {
    const persistence = await echo()
    const id = `a\0\u2028\r\n\ud800${'说'.repeat(100_000)}`
    const handle = await persistence.open(id, 'write')

    expect(handle.id).toBe(id)
    expect(await handle.read()).toMatchObject({ events: [{ offset: 'absent' }] })
    expect(await handle.read(-0.5)).toMatchObject({ events: [{ offset: -0.5 }] })
    expect(await handle.close()).toBeUndefined()
    expect(await persistence.stat(id)).toBeUndefined()
  })

  test('refuses with the name, fields, causes and members of its own error', async () => {
    const persistence = await echo()
    const fields = { name: 'SessionFormatUnsupportedError', sessionId: 's', code: 'EIO', location: { path: '/p' } }
    const handle = await persistence.open('s', 'write')

    await expect(handle.append([fields as never])).rejects.toMatchObject({ message: 'refused', ...fields })
    const aggregate = await persistence.flush().catch((error) => error)
    expect(aggregate).toBeInstanceOf(AggregateError)
    expect(aggregate.errors[0]).toBeInstanceOf(TypeError)
    expect(aggregate.errors[0].cause.message).toBe('text')
  })

  test('sees a signal that is aborted before, during or after its call', async () => {
    const persistence = await echo()
    const reason = new Error('enough')
    await expect(persistence.open('s', 'read', { signal: AbortSignal.abort(reason) })).rejects.toBe(reason)

    const controller = new AbortController()
    const handle = await persistence.open('s', 'write', controller)
    const flushing = handle.flush(controller)
    controller.abort(reason)

    await expect(flushing).rejects.toBe(reason)
    expect(await handle.read()).toMatchObject({ events: [{ aborted: [true] }] })
  })

  test('is not spoken for where JSON cannot carry the call', async () => {
    const handle = await (await echo()).open('s', 'write')
    const skipped = { name: 'CheckSkipped', why: 'not-observable' }

    await expect(handle.read(Number.NaN)).rejects.toMatchObject(skipped)
    await expect(handle.append([{ data: undefined } as never])).rejects.toMatchObject(skipped)
    await expect(handle[Symbol.asyncDispose]()).rejects.toMatchObject(skipped)
  })
})

describe('an unruly port', () => {
  test.each([
    ['dies', 'exited with status 3. Unanswered: "mount".'],
    ['chatters', 'printed "Compiling port v0.1.0", which is not the JSON-RPC response'],
    ['answers-another', 'not the JSON-RPC response to an open request'],
    ['answers-nothing', 'not the JSON-RPC response to an open request'],
    ['answers-wrongly', 'answered "mount" with the wrong shape'],
    ['lacks-method', 'has no method "mount"'],
  ])('that %s is reported with its standard error, and then started anew', async (way, problem) => {
    const adapter = await stdioAdapter({ command: port('unruly.mjs', way) })

    const error = await Promise.resolve(adapter.mount(storage)).catch((error) => error)

    expect(error.name).toBe('RemoteProcessError')
    expect(error.message).toContain(problem)
    expect(error.message).toMatch(/standard error:\nlast words$/)
    expect(await adapter.createStorage({ scratchDir: '.', shared: undefined })).toEqual(storage)
  })

  test('that hangs is killed at the time limit', async () => {
    const cwd = scratch()
    const adapter = await stdioAdapter({ command: port('unruly.mjs', 'hangs'), cwd })
    vi.useFakeTimers({ toFake: ['setTimeout'] })
    onTestFinished(() => void vi.useRealTimers())
    const mounting = Promise.resolve(adapter.mount(storage)).catch((error) => error)
    await vi.waitFor(() => readFileSync(join(cwd, 'pid')), { ...patiently, interval: 5 })

    vi.advanceTimersByTime(20_000)

    expect((await mounting).message).toMatch(/gave no answer within 20 s\. Unanswered: "mount"[^]*last words/)
  })

  test.runIf(process.platform === 'linux')('that hangs does not outlive a harness that is killed', async () => {
    const cwd = scratch()
    const script = `
      import { stdioAdapter } from '${pathToFileURL(join(repository, 'dist/adapters/index.js')).href}'
      await (await stdioAdapter({ command: process.argv[1] })).mount({ storage: null })`
    const harness = spawn(process.execPath, ['--input-type=module', '-e', script, port('unruly.mjs', 'hangs')], { cwd })
    const pid = await vi.waitUntil(
      () => Number(readFileSync(join(cwd, 'pid'), { encoding: 'utf8', flag: 'a+' })),
      patiently,
    )
    expect(isRunning(pid)).toBe(true)

    harness.kill('SIGKILL')

    await vi.waitFor(() => expect(isRunning(pid)).toBe(false), patiently)
  })

  test.each(['text', 7, [1], null, { name: 7, cause: 'why', errors: 'none' }].map((data) => [data]))(
    'may refuse with the data %j',
    async (data) => {
      vi.stubEnv('DATA', JSON.stringify(data))
      onTestFinished(() => void vi.unstubAllEnvs())
      const adapter = await stdioAdapter({ command: port('unruly.mjs', 'refuses-with') })
      await expect(adapter.mount(storage)).rejects.toMatchObject({ name: 'Error', message: 'refused' })
    },
  )

  test('may send notifications, and answer in a batch', async () => {
    const adapter = await stdioAdapter({ command: port('unruly.mjs', 'talks-back') })
    expect(await adapter.mount(storage)).toMatchObject({ instance: 1 })
  })

  test('may write a byte-order mark, CRLF, blank lines and a null error', async () => {
    const adapter = await stdioAdapter({ command: port('unruly.mjs', 'writes-as-dotnet') })
    expect(await adapter.mount(storage)).toMatchObject({ instance: 1 })
  })

  test.each([
    [{ protocol: 2 }, 'protocol'],
    [{ hooks: ['plnat'] }, 'hooks[0]'],
    [{ format_version: 4 }, 'format_version'],
  ])('that describes itself with %j cannot be run', async (description, place) => {
    vi.stubEnv('DESCRIPTION', JSON.stringify(description))
    onTestFinished(() => void vi.unstubAllEnvs())
    const failure = { name: 'CannotRunError', message: expect.stringContaining(place) }
    await expect(stdioAdapter({ command: port('unruly.mjs') })).rejects.toMatchObject(failure)
  })

  test('that does not exist cannot be run', async () => {
    const failure = { name: 'CannotRunError', message: expect.stringMatching(/did not initialize[^]*no-such-port/) }
    await expect(stdioAdapter({ command: 'no-such-port' })).rejects.toMatchObject(failure)
    await expect(stdioAdapter({ command: 'true', cwd: join(scratch(), 'absent') })).rejects.toThrow(
      'could not be started',
    )
  })
})
