import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { repository } from '../../support/cli.ts'
import { project } from '../../support/project.ts'

const released = join(repository, 'tests/fixtures/released')

export const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'))

/** What the released build made of its own files. */
export const answer = (name: string) => readJson(released, 'answers', `${name}.json`)

/** A copy of the project that the released build wrote in, with today's package installed. */
export function upgradedProject() {
  const cwd = project()
  cpSync(join(released, 'project'), cwd, { recursive: true })
  return cwd
}
