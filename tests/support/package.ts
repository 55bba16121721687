// The package as a user gets it. It is built in a copy of the checkout, since other tests are running from `dist`.

import { execFile } from 'node:child_process'
import { cpSync, existsSync, symlinkSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { repository } from './cli.ts'

/** pnpm, publint, attw, and the `tsc` of TypeScript 5. */
const TOOLS = join(repository, 'tests/upstream/packaging/node_modules/.bin')

/** Runs a command as from a user's shell, with this `node`. Gives its output, or rejects with it. */
export async function shell([command, ...args]: string[], cwd: string, node = process.execPath) {
  const usersPath = process.env.PATH!.split(delimiter).filter((folder) => !folder.includes('node_modules'))
  const env = {
    ...process.env,
    PATH: [dirname(node), TOOLS, ...usersPath].join(delimiter),
    NODE_PATH: undefined,
    NODE_EXTRA_CA_CERTS: process.env.REGISTRY_CA_CERTS,
    npm_config_local_prefix: undefined,
    npm_config_prefer_offline: 'true',
  }
  const { stdout } = await promisify(execFile)(command, args, { cwd, env, maxBuffer: 2 ** 28 }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`)
  })
  return stdout
}

/** Copies every file that git would commit. */
export async function copyCheckout(target: string) {
  const listing = await shell(['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'], repository)
  const files = listing.split('\0').filter((file) => file !== '' && existsSync(join(repository, file)))
  for (const file of files) cpSync(join(repository, file), join(target, file))
}

/** Builds and packs the package below `folder`, and gives the tarball's path. */
export async function pack(folder: string) {
  const checkout = join(folder, 'checkout')
  await copyCheckout(checkout)
  symlinkSync(join(repository, 'node_modules'), join(checkout, 'node_modules'), 'junction')
  const [{ filename }] = JSON.parse(await shell(['npm', 'pack', '--json', '--foreground-scripts=false'], checkout))
  return join(checkout, filename)
}
