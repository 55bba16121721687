// The roles of a scenario folder: one parent, then children numbered from 1 with no gap.

import { createRequire } from 'node:module'
import { basename, dirname, posix } from 'node:path'
import { fs } from '../../base/builtins.ts'
import type { Finding } from '../../report/model.ts'
import { gateFinding } from './codes.ts'
import type { Fixture } from './fixtures/discovery.ts'
import { type FixtureName, parseFixtureName } from './fixtures/names.ts'

/** The highest generation of each role in a folder, in the order of the roles. */
export function highestGenerations(folder: string): FixtureName[] {
  const names = fs.readdirSync(folder).flatMap((name) => parseFixtureName(name) ?? [])
  names.sort((a, b) => a.role - b.role || b.version - a.version)
  return names.filter(({ role }, index) => role !== names[index - 1]?.role)
}

/** Whether a folder, spelled as ids are, is one that the config marks as a scenario. */
export function scenarioMatcher(scenarios: readonly string[] = []): (id: string) => boolean {
  const patterns = scenarios.map((pattern) => posix.join(pattern, '.').replace(/\/$/, ''))
  const picomatch = createRequire(import.meta.url)('picomatch') as typeof import('picomatch')
  const matchesGlob = picomatch(patterns, { dot: true, windows: false })
  return (id) => patterns.includes(id) || matchesGlob(id)
}

/** A missing role is blamed on the fixtures of the role after it, since it has no file of its own. */
export function roleChecker(scenarios: readonly string[]): (fixture: Fixture) => Finding[] {
  const isScenario = scenarioMatcher(scenarios)
  const rolesByFolder = new Map<string, Set<number>>()
  return ({ id, path }) => {
    const name = parseFixtureName(basename(path))
    if (!name || name.role === 0 || !isScenario(posix.dirname(id))) return []
    const folder = dirname(path)
    const roles = rolesByFolder.get(folder) ?? new Set(highestGenerations(folder).map(({ role }) => role))
    rolesByFolder.set(folder, roles)
    if (roles.has(name.role - 1)) return []
    const [lowest] = roles
    if (lowest === name.role) return [gateFinding('missing-parent')]
    return [gateFinding('role-gap', { message: `the scenario has child ${name.role} but no child ${name.role - 1}` })]
  }
}
