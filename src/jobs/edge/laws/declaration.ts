// The laws that are read off an edge rather than run: what it declares, and what it imports.

import { isBuiltin } from 'node:module'
import { membersOf } from '../../../formats/kernel/json.ts'
import { idOf } from '../../gate/fixtures/discovery.ts'
import type { Location } from '../subject/locate.ts'
import type { Import, SourceFile } from '../subject/source-files.ts'
import type { Violation, LawInfo } from './law.ts'

export interface StaticLaw extends LawInfo {
  violations: Violation[]
}

export function metadataLaw(faults: readonly string[]): StaticLaw {
  return {
    id: 'metadata',
    title: 'the edge leads to the adjacent version, and its parts are what it declares',
    hint: "DSH's catalog generator loads no edge, so such a fault shows only when the application starts.",
    violations: faults.map((message) => ({ code: 'metadata-untrue', message })),
  }
}

/** `dir` is the folder from which files are named. */
export function importLaws(location: Location | undefined, files: readonly SourceFile[], dir: string): StaticLaw[] {
  const manifest = location?.kind === 'package' ? location.home.manifest : undefined
  const listed = {
    ...membersOf(manifest?.dependencies),
    ...membersOf(manifest?.peerDependencies),
    ...membersOf(manifest?.optionalDependencies),
  }
  const exempt = files.length === 0 && 'The edge has no files of its own to read.'
  const find = (code: Violation['code'], problem: (each: Import, file: SourceFile) => string | false): Violation[] =>
    files.flatMap((file) =>
      file.imports.flatMap((each) => {
        const message = problem(each, file)
        return message ? { code, message, file: idOf(file.path, dir) } : []
      }),
    )
  return [
    {
      id: 'imports/declared',
      title: 'every package that the edge imports is one of its dependencies',
      hint: 'A development dependency is not installed with the edge. List the package under dependencies, or do without it.',
      exempt: !manifest && 'Only a package declares dependencies.',
      violations: find('import-undeclared', ({ specifier }) => {
        const name = packageOf(specifier)
        const isCovered = name === undefined || name === manifest?.name || Object.hasOwn(listed, name)
        return !isCovered && `it imports ${name}, which is not among its dependencies`
      }),
    },
    {
      id: 'imports/published',
      title: 'the edge imports only what other packages publish',
      hint: 'That path exists only in a checkout. Import from the root of the package, and export there what you need.',
      exempt,
      violations: find('import-unpublished', ({ specifier, outside }) => {
        const isSource =
          packageOf(specifier) !== undefined && /session-format[^/]*\/src\/|\/src\/.*\.[cm]?ts$/.test(specifier)
        return (isSource || (manifest !== undefined && outside !== undefined)) && `it imports ${specifier}`
      }),
    },
    {
      id: 'imports/frozen',
      title: 'the edge does not depend on which format the installed build writes',
      hint: 'An edge must work unchanged once a later format exists. Write its two versions as literals.',
      exempt,
      violations: find('writer-version-imported', ({ specifier, clause }, { code }) => {
        const isNamed =
          /\bSESSION_FORMAT_VERSION\b/.test(clause) ||
          (/^(\*|$)/.test(clause) && specifier.endsWith('dsh-session') && /\bSESSION_FORMAT_VERSION\b/.test(code))
        return isNamed && packageOf(specifier) !== undefined && `it takes SESSION_FORMAT_VERSION from ${specifier}`
      }),
    },
  ]
}

/** Nothing for a path, a URL, one of the package's own `#` imports, or a module of Node's. */
function packageOf(specifier: string): string | undefined {
  return isBuiltin(specifier) ? undefined : /^(@[^/]+\/)?[\w][\w.-]*(?=\/|$)/.exec(specifier)?.[0]
}
