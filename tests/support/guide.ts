// Follows a guide of the manual as its reader would.

import { spawnSync } from 'node:child_process'
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect } from 'vitest'
import { binary } from './cli.ts'
import { blocksOf } from './docs.ts'
import { edit } from './project.ts'
import { scratch } from './scratch.ts'

/** Applies each `diff` block, and runs each `$` line of a `console` block. */
export function followGuide(page: string, cwd: string, variables = {}) {
  // The real one only adds half a second to each command.
  const tools = scratch({ npx: `#!/bin/sh\ncommand=node_modules/.bin/$1\nshift\nexec node "$command" "$@"\n` })
  chmodSync(join(tools, 'npx'), 0o755)
  mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true })
  symlinkSync(binary, join(cwd, 'node_modules/.bin/dsh-conformance'))
  const env = { ...process.env, ...variables, NO_COLOR: '1', PATH: tools + delimiter + process.env.PATH }

  for (const { language, text } of blocksOf(page)) {
    if (language === 'diff') applyDiff(cwd, text)
    if (language !== 'console') continue
    for (const step of text.split(/^\$ /m).slice(1)) {
      const [command, ...shown] = step.trimEnd().split('\n')
      const { status, stdout, stderr } = spawnSync('bash', ['-c', command!], { cwd, env, encoding: 'utf8' })
      expect(stdout, `${command}\n${stderr}`).toMatch(excerpt(shown))
      expect(status, command).toBe(shown.some((line) => /^FAIL| fail \d/.test(line)) ? 1 : 0)
    }
  }
}

/** Whole lines, in this order, with any others between them. `...` stands for any text. */
function excerpt(lines: string[]) {
  const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  const patterns = lines.filter((line) => line !== '...').map((line) => line.split('...').map(literal).join('.*'))
  return new RegExp(patterns.map((pattern) => `^${pattern}$`).join('[^]*?'), 'm')
}

/** Each hunk names its file, and then the lines to replace. */
function applyDiff(folder: string, diff: string) {
  for (const hunk of diff.split(/^--- /m).slice(1)) {
    const [file, ...lines] = hunk.trimEnd().split('\n')
    const side = (sign) => lines.flatMap((line) => (line.startsWith(sign) ? line.slice(1) : [])).join('\n')
    edit(join(folder, file!), side('-'), side('+'))
  }
}
