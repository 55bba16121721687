// The starter for a plugin: a test of what it writes, for the test runner that the project has.

import { readFile } from 'node:fs/promises'
import { posix } from 'node:path'
import { packagePath } from '../../base/own-package.ts'
import { findInstalledPackage } from '../../project/packages.ts'
import { quoted, type Starter } from './starter.ts'

const FILE = 'session.test.mjs'

export async function pluginStarter(cwd: string, dir = 'conformance'): Promise<Starter> {
  const example = await readFile(packagePath('adapters/examples/plugin', FILE), 'utf8')
  const usesVitest = findInstalledPackage('vitest', cwd) !== undefined
  const path = posix.join(dir, FILE)
  return {
    files: { [path]: usesVitest ? example.replaceAll(/node[:-]test/g, 'vitest') : example },
    packages: ['dsh-session-conformance', '@deepseek-ai/cordis', '@deepseek-ai/dsh-llm', '@deepseek-ai/dsh-session'],
    steps: [
      `Put your plugin in place of runPlugin in ${path}.`,
      `Run the test: ${usesVitest ? 'npx vitest run' : 'node --test'} ${quoted(path)}`,
    ],
  }
}
