import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const repository = fileURLToPath(new URL('../..', import.meta.url))
export const binary = join(repository, 'dist/src/cli/main.js')

/** Runs the built command line to its end. */
export function cli(args: string[], { cwd = repository, env = {}, node = process.execPath } = {}) {
  return new Promise<{ status: number | null; stdout: string; stderr: string }>((resolve) => {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 28 }
    const child = execFile(node, [binary, ...args], options, (_error, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    )
  })
}

/** Runs a command with `--json` and parses its report. */
export async function cliReport(args: string[], options?: Parameters<typeof cli>[1]) {
  const { status, stdout, stderr } = await cli([...args, '--json'], options)
  if (stdout === '') throw new Error(`no report (exit ${status}): ${stderr}`)
  return { status, report: JSON.parse(stdout) }
}
