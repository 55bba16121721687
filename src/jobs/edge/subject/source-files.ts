// Reads the files of an edge as text: its entry, and what that imports by relative path within its own folder.

import { existsSync, readFileSync, statSync } from 'node:fs'
import { dirname, extname, isAbsolute, relative, resolve } from 'node:path'
import { withoutComments } from '../../../project/source-text.ts'
import type { Location } from './locate.ts'

export interface Import {
  specifier: string
  /** What stands between `import` and `from`. */
  clause: string
  /** Where a relative specifier leads, if that is outside the edge's folder. */
  outside?: string
}

export interface SourceFile {
  path: string
  code: string
  /** Imports of types alone are left out, since nothing remains of them at run time. */
  imports: Import[]
}

const IMPORT =
  /(?:^|;)\s*(?:import|export)\b([\s\w$,*{}]*?)(?:\bfrom)?\s*['"]([^'"\n]+)['"]|\b(?:import|require)\(\s*['"]([^'"\n]+)['"]\s*\)/gm
const ENDINGS = ['', '.ts', '.mts', '.js', '.mjs', '/index.ts', '/index.js']

export function sourceFilesOf(location: Location): SourceFile[] {
  if (location.kind === 'reference') return []
  const folder = location.kind === 'package' ? location.home.directory : dirname(location.file)
  const paths = new Set([location.file])
  const files: SourceFile[] = []
  for (const path of paths) {
    const code = withoutComments(readFileSync(path, 'utf8'))
    const imports = importsIn(code)
    for (const each of imports.filter(({ specifier }) => specifier.startsWith('.'))) {
      const target = resolve(dirname(path), each.specifier)
      const within = relative(folder, target)
      if (isAbsolute(within) || /^\.\.(\W|$)|node_modules/.test(within)) each.outside = target
      else for (const file of filesFor(target)) paths.add(file)
    }
    files.push({ path, code, imports })
  }
  return files
}

function importsIn(code: string): Import[] {
  return [...code.matchAll(IMPORT)]
    .map(([, clause = '', specifier, called]) => ({
      clause: clause.trim(),
      specifier: (specifier ?? called) as string,
    }))
    .filter(({ clause }) => !/^type\b|^default$|^\{(\s*type\s[^,]+,?)+\s*\}$/.test(clause))
}

/** TypeScript lets `./x.js` name `./x.ts`. */
function filesFor(target: string): string[] {
  const candidates = [...ENDINGS.map((ending) => target + ending), target.replace(/js$/, 'ts')]
  const found = candidates.find((path) => existsSync(path) && statSync(path).isFile())
  return found === undefined || extname(found) === '.json' ? [] : [found]
}
