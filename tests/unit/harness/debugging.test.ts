import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { describe, expect, it, onTestFinished } from 'vitest'
import { adapterProject } from '../../support/adapter-project.ts'
import { binary, cli, cliReport } from '../../support/cli.ts'
import { only, project } from '../../support/project.ts'
import { idsWith } from '../../support/reports.ts'
import { scratch } from '../../support/scratch.ts'

const ROUND_TRIP = 'handles/fresh-instance-continues'

/** Acknowledges each batch, and stores none. */
const LOSING = `files: undefined, async mount(storage) {
  const mounted = await base.mount(storage)
  const create = mounted.persistence.create.bind(mounted.persistence)
  mounted.persistence.create = async (...args) => Object.assign(await create(...args), { async append() {} })
  return mounted
},`

describe('--debug', () => {
  it('runs in the process of the command, traces the calls, shows the output and keeps the storage', async () => {
    const members = `files: undefined,
      destroyStorage: ({ root }) => log(root),
      mount(storage) {
        console.log('mounted below', process.ppid)
        return base.mount(storage)
      },`
    const { cwd, logged } = adapterProject({ members })
    const args = ['run', 'adapter.mjs', ...only(ROUND_TRIP), '--debug']

    const { status, stderr } = await cli(args, { cwd, env: { TMPDIR: scratch() } })

    expect(status, stderr).toBe(0)
    expect(stderr).toContain(`mount\nmounted below ${process.pid}\n`)
    expect(stderr).toMatch(/^(#\d+) open\("s1", "write"\)\n\1 gave a write handle$/m)
    const { root } = JSON.parse(/^Kept the storage (.+)/m.exec(stderr)![1]!)
    expect(readdirSync(root)).not.toEqual([])
    expect(logged()).not.toContain(root)
  })

  it('stops at a breakpoint in TypeScript, which has a source map on a later run too', async () => {
    const cwd = project([], {
      'conformance.config.ts': `export default { adapters: ['./adapter.ts'] }`,
      'adapter.ts': `import { referenceAdapter } from 'dsh-session-conformance/adapters'
        import { Session } from 'node:inspector'
        const session = new Session()
        session.connect()
        session.on('Debugger.scriptParsed', ({ params: { url, sourceMapURL } }) => {
          if (url.endsWith('adapter.ts')) console.log('has a map:', Boolean(sourceMapURL))
        })
        session.post('Debugger.enable')
        session.disconnect()
        const base = referenceAdapter()
        export default { ...base, mount(storage: any) {
          debugger
          return base.mount(storage)
        } }`,
    })
    const args = ['run', ...only(ROUND_TRIP), '--debug']
    const env = { TMPDIR: scratch() }
    expect((await cli(args, { cwd, env })).stderr).toContain('has a map: true')

    const inspect = ['inspect', '--port=0', binary, ...args]
    const child = spawn(process.execPath, inspect, { cwd, env: { ...process.env, ...env } })
    let output = ''
    child.stdout.on('data', (text: Buffer) => {
      const isNew = (pattern: RegExp) => !pattern.test(output) && pattern.test(output + String(text))
      if (isNew(/Break on start/)) child.stdin.write('cont\n')
      if (isNew(/adapter\.ts:12|error:/)) child.stdin.end()
      output += String(text)
    })
    onTestFinished(() => void child.stdin.end())
    await once(child, 'close')
    expect(output).toMatch(/has a map: true[^]*break in .*adapter\.ts:12/)
  })

  it('needs --only, and takes no timeout', async () => {
    expect(await cli(['run', '--debug'])).toMatchObject({ status: 2, stderr: expect.stringContaining('--only') })
    expect((await cli(['run', '--debug', '--timeout', '1', ...only(ROUND_TRIP)])).status).toBe(2)
  })
})

describe('--bail', () => {
  it('a provider that loses events fails the first check, and the rest is not run', async () => {
    const { cwd, logged } = adapterProject({ members: `${LOSING} teardown: () => log('torn down'),` })

    const { status, report } = await cliReport(['run', 'adapter.mjs', '--bail', '--jobs', '1'], { cwd })

    expect([status, report.summary.passed, report.summary.failed]).toEqual([1, 0, 1])
    expect(report.results.find(({ id }: any) => id.startsWith('model/')).details.why).toBe('not-run')
    expect(logged()).toEqual(['torn down'])
  })

  it('goes on past an expected failure, and takes no entry of an unrun check for stale', async () => {
    const [early, fresh, late] = [
      'handles/conversation-round-trips',
      'handles/read-slices/offset-and-length',
      'snapshots/revision-moves-on-append',
    ]
    const { cwd } = adapterProject({ members: LOSING })
    const run = (...args: string[]) =>
      cliReport(['run', 'adapter.mjs', '--jobs', '1', '--baseline', 'known.json', ...args], { cwd })
    const { report: all } = await run(...only(early, late), '--update-baseline')
    expect(all.summary.expected).toBe(2)

    const { report } = await run(...only(early, fresh, late), '--bail')

    expect(idsWith(report, 'expected')).toEqual([early])
    expect(idsWith(report, 'failed')).toEqual([fresh])
  })
})

it('a cause is on the terminal while later checks still run', async () => {
  const { cwd } = adapterProject({ members: LOSING })
  const child = spawn(process.execPath, [binary, 'run', 'adapter.mjs', '--jobs', '1'], { cwd })
  let report = ''
  child.stdout.on('data', (text) => (report += text))

  const [first] = await once(child.stderr, 'data')
  child.kill('SIGINT')
  await once(child, 'close')

  expect([String(first), report]).toEqual([expect.stringMatching(/^FAIL handles\/\S+ {2}loses or alters data/), ''])
})

it('--only takes a rule, and a failure quotes the one that broke', async () => {
  const { cwd } = adapterProject({ members: LOSING })

  const { stdout } = await cli(['run', 'adapter.mjs', ...only('hnd-8'), '--jobs', '1'], { cwd })

  expect(stdout.match(/^FAIL .*|^ +rule .*/gm)).toEqual([
    expect.stringMatching(/^FAIL handles\/\S+ and \d+ more$/),
    expect.stringContaining('HND-13: After `flush` or `close`, a fresh instance reads the same events'),
    expect.stringMatching(/^FAIL \d+ failed/),
  ])
  expect((await cli(['run', ...only('HND-99')])).stderr).toContain('no check has an id or a rule that matches HND-99')
})
