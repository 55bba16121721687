// Running git. It only reads what is there: it never fetches, not even in a partial clone.

import { util } from './builtins.ts'
import { CannotRunError } from './job.ts'

const LOCAL_ONLY = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '', GIT_NO_REPLACE_OBJECTS: '1' }

/** Git sets these for a hook. They would make every folder the top of the hook's repository. */
const OF_A_HOOK = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR)$/

export type GitAnswer = { output: string; complaint?: undefined } | { output?: undefined; complaint: string }

/** Paths are taken as written. Throws `CannotRunError` if git cannot be started; `neededBy` names the option for that. */
export async function runGit(args: readonly string[], cwd: string, neededBy: string): Promise<GitAnswer> {
  const { execFile } = await import('node:child_process')
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OF_A_HOOK.test(name)))
  const options = { cwd, env: { ...env, ...LOCAL_ONLY }, maxBuffer: Infinity }
  try {
    return { output: (await util.promisify(execFile)('git', ['--literal-pathspecs', ...args], options)).stdout }
  } catch (cause) {
    const { code, stderr, message } = cause as Error & { code: unknown; stderr: string }
    if (typeof code === 'number') return { complaint: stderr.trim() || message }
    throw new CannotRunError(`${neededBy} needs git, which could not be run (${message.trim()}).`, { cause })
  }
}
