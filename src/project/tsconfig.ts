// The tsconfig that governs a folder, as an editor finds it.

import { createRequire } from 'node:module'
import { dirname, join, resolve } from 'node:path'
import type { TsConfigResult } from 'get-tsconfig'
import { fs } from '../base/builtins.ts'
import { ancestors } from '../base/paths.ts'

const library = (): typeof import('get-tsconfig') =>
  createRequire(import.meta.url)('get-tsconfig') as typeof import('get-tsconfig')

/**
 * The nearest one, and then the projects that it refers to: those that include the folder and, if it only lists
 * projects, the others too. Throws if the nearest cannot be read.
 */
export function projectsOf(directory: string): TsConfigResult[] {
  const file = [...ancestors(directory)].map((each) => join(each, 'tsconfig.json')).find(fs.existsSync)
  if (file === undefined) return []
  const { createFilesMatcher, parseTsconfig } = library()
  const projects = new Map([[file, { path: file, config: parseTsconfig(file) }]])
  for (const { path, config } of projects.values()) {
    const isList = config.files?.length === 0 && !config.include?.length
    for (const reference of isList && !config.compilerOptions?.paths ? (config.references ?? []) : []) {
      const named = resolve(dirname(path), reference.path)
      const next = named.endsWith('.json') ? named : join(named, 'tsconfig.json')
      if (!projects.has(next) && fs.existsSync(next)) projects.set(next, { path: next, config: parseTsconfig(next) })
    }
  }
  const includes = (project: TsConfigResult): number =>
    Number(createFilesMatcher(project)(join(directory, 'index.ts')) !== undefined)
  return [...projects.values()].sort((a, b) => includes(b) - includes(a))
}

/** Where a specifier may lead. */
export type PathCandidates = (specifier: string) => string[]

export interface TsconfigPaths {
  file: string
  /** The keys of `paths`. */
  patterns: string[]
  candidates: PathCandidates
}

export function findTsconfigPaths(directory: string): TsconfigPaths | undefined {
  for (const project of projectsOf(directory)) {
    const candidates = library().createPathsMatcher(project)
    const patterns = Object.keys(project.config.compilerOptions?.paths ?? {})
    if (candidates) return { file: project.path, patterns, candidates }
  }
  return undefined
}
