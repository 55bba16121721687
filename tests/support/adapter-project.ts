import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { project } from './project.ts'

/** One quick check, which runs as `/raw` and then as `/zstd`. */
export const QUICK = 'io-errors/failed-sync-is-not-acknowledged/file'

/**
 * A project with this package installed, whose `adapter.mjs` is the reference with `members` added.
 * `onCreate` runs in each `create` on Zstandard storage. Both may call `log(line)` and use `base`.
 */
export function adapterProject({ members = '', onCreate = '', files = {} as Record<string, string> } = {}) {
  const cwd = project([], {
    'adapter.mjs': `
      import { appendFileSync, existsSync } from 'node:fs'
      import { referenceAdapter } from 'dsh-session-conformance/adapters'
      const log = (line) => appendFileSync(new URL('log', import.meta.url), line + '\\n')
      const base = referenceAdapter({ formatVersion: 3 })
      export default {
        ...base,
        files: { ...base.files, compressions: ['none', 'zstd'] },
        async mount(storage) {
          const mounted = await base.mount(storage)
          const create = mounted.persistence.create.bind(mounted.persistence)
          mounted.persistence.create = async (...args) => {
            if (storage.compression === 'zstd') { ${onCreate} }
            return create(...args)
          }
          return mounted
        },
        ${members}
      }`,
    ...files,
  })
  const log = join(cwd, 'log')
  return { cwd, logged: () => (existsSync(log) ? readFileSync(log, 'utf8').trimEnd().split('\n') : []) }
}
