// The process around a command. Users' modules run in it, so it guards standard output and the exit status from them.

import { constants } from 'node:os'
import { loadAddon } from '../base/addons.ts'
import { fs } from '../base/builtins.ts'
import { hasUnstoppedThread, isGraceHeld } from '../base/threads/grace.ts'
import { printableLines } from '../report/reporters/text.ts'

interface Lifetime {
  /** Aborted by Ctrl-C and its like. */
  signal: AbortSignal
  /** The only way to standard output: what anything else writes there goes to standard error. */
  print: (text: string) => Promise<void>
}

const CANNOT_RUN = 2
/** How long an interrupted job has to end its children and remove its scratch files. `withGrace` gives it longer. */
const GRACE_MS = 2000

/** Ends the process with the status that `main` returns, whatever timers or sockets are left open. */
export async function live(main: (lifetime: Lifetime) => Promise<number>): Promise<never> {
  const interruption = new AbortController()
  let signalStatus: number | undefined
  let ended = false

  function end(status: number): never {
    ended = true
    if (hasUnstoppedThread()) exitWithoutThreads(signalStatus ?? status)
    process.exit(signalStatus ?? status)
  }

  function fail(error: unknown): never {
    if (signalStatus === undefined) complain(error)
    end(CANNOT_RUN)
  }

  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      // No second signal shortens the wait: npm passes Ctrl-C on, so that one key press arrives twice.
      if (signalStatus !== undefined) return
      signalStatus = 128 + constants.signals[name]
      let heldAt = performance.now()
      setInterval(() => {
        if (isGraceHeld()) heldAt = performance.now()
        else if (performance.now() - heldAt >= GRACE_MS) end(CANNOT_RUN)
      }, GRACE_MS / 10)
      interruption.abort()
    })
  }
  // What an interruption sets off must not cut the cleaning up short.
  process.on('uncaughtException', (error) => signalStatus ?? fail(error))
  process.on('exit', () => {
    if (ended) return
    complain('The run ended before it had a verdict: a loaded module called process.exit, or waits for nothing.')
    process.exitCode = CANNOT_RUN
  })

  return main({ signal: interruption.signal, print: claimStandardOutput() }).then(end, fail)
}

/** Each of Node's own ways to exit waits for every thread, even one that is blocked in a system call. */
function exitWithoutThreads(status: number): void {
  try {
    const library = loadAddon('koffi').load(process.platform === 'win32' ? 'msvcrt.dll' : null)
    library.func('void _exit(int)')(status)
  } finally {
    process.kill(process.pid, 'SIGKILL')
  }
}

function claimStandardOutput(): Lifetime['print'] {
  const { stdout, stderr } = process
  const write = stdout.write.bind(stdout)
  stdout.write = stderr.write.bind(stderr)
  return (text) =>
    new Promise((resolve, reject) => {
      write(text, (error?: NodeJS.ErrnoException | null) =>
        error && error.code !== 'EPIPE' ? reject(error) : resolve(),
      )
    })
}

function complain(error: unknown): void {
  const text =
    error instanceof Error ? (process.env.DSH_CONFORMANCE_DEBUG && error.stack) || error.message : String(error)
  try {
    fs.writeSync(process.stderr.fd, `error: ${printableLines(text).join('\n')}\n`)
  } catch {
    // Standard error is closed too, and the exit status still tells.
  }
}
