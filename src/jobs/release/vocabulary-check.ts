// Checks an edge's frozen list of event types against the last commit that wrote its source format.

import { runGit } from '../../base/git.ts'
import { WRITER_FILE } from '../../project/checkout.ts'
import { initializerOf, numberLiteral, setLiteral } from '../../project/source-text.ts'
import { notApplicable, type ReleaseCheck, Unusable } from './check.ts'
import type { Checkout } from './checkout.ts'
import { problem } from './codes.ts'
import type { Packages } from './packages.ts'
import { importSource, notJudged } from './sources.ts'

export const KNOWN_TYPES_FILE = 'packages/core/session/src/known-event-types.ts'

export function vocabularyCheck(checkout: Checkout, packages: Packages, commit: string | undefined): ReleaseCheck {
  return {
    id: 'vocabulary/frozen',
    title: "the frozen vocabulary of an older format is that of the format's last writer",
    async run(details) {
      if (commit === undefined) notApplicable('no --source-ref names the last writer of an older format')
      const { version, names: written } = await writerAt(checkout, commit)
      const { file, names: frozen } = await frozenVocabulary(checkout, packages, version)
      Object.assign(details, { version, commit, eventTypes: written.size })

      const lacking = (from: Set<string>, all: Set<string>) => [...all].filter((name) => !from.has(name)).toSorted()
      const differences = { lacks: lacking(frozen, written), 'has in excess': lacking(written, frozen) }
      return Object.entries(differences)
        .filter(([, names]) => names.length > 0)
        .map(([verb, names]) =>
          problem('vocabulary-differs', `the frozen v${version} vocabulary ${verb}: ${names.join(', ')}`, file),
        )
    },
  }
}

async function writerAt(checkout: Checkout, commit: string): Promise<{ version: number; names: Set<string> }> {
  const invalid = (why: string) => new Unusable(problem('source-ref-invalid', `${commit} ${why}`))
  if (!/^(?:[\da-f]{40}|[\da-f]{64})$/.test(commit)) throw invalid('is not a full commit id in lower case')
  const type = (await catFile(checkout, '-t', commit))?.trim()
  if (type !== 'commit') throw invalid(type ? `names a ${type} and not a commit` : 'is not available locally')

  const constantAt = async (file: string, name: string) =>
    initializerOf(name, (await catFile(checkout, 'blob', `${commit}:./${file}`)) ?? '') ?? ''
  const version = numberLiteral(await constantAt(WRITER_FILE, 'SESSION_FORMAT_VERSION'))
  if (version === undefined) throw invalid('has no literal SESSION_FORMAT_VERSION')
  const writer = await checkout.writer()
  if (version >= writer) throw invalid(`writes v${version}, which is not older than this checkout's v${writer}`)

  const listed = setLiteral(await constantAt(KNOWN_TYPES_FILE, 'KNOWN_SESSION_EVENT_TYPES'))
  const names = new Set(listed)
  if (names.size === listed?.length) return { version, names }
  const fault = listed ? 'repeats a name' : 'is not a literal Set of strings'
  throw new Unusable(
    problem('vocabulary-unreadable', `KNOWN_SESSION_EVENT_TYPES at ${commit} ${fault}`, KNOWN_TYPES_FILE),
  )
}

/** Nothing if git has no such object. */
async function catFile({ root }: Checkout, ...args: string[]): Promise<string | undefined> {
  return (await runGit(['cat-file', ...args], root, '--source-ref')).output
}

async function computedList(checkout: Checkout, file: string, constant: string): Promise<unknown> {
  const { exports, missing } = await importSource(checkout, file)
  if (missing.length > 0) throw notJudged(missing, file)
  return exports[constant]
}

/** DSH keeps the list in the edge that leaves the format. Forks also keep it in the one that leads there. */
async function frozenVocabulary(
  checkout: Checkout,
  { edges }: Packages,
  version: number,
): Promise<{ file: string; names: Set<string> }> {
  const constant = `RELEASED_V${version}_EVENT_TYPES`
  const labels = [`v${version}-to-v${version + 1}`, `v${version - 1}-to-v${version}`]
  const folders = labels.flatMap((label) =>
    edges.filter((edge) => edge.label === label).map(({ directory }) => `${directory}/src`),
  )
  const files = folders.flatMap((folder) =>
    checkout
      .list(folder)
      .filter((name) => /(?<!\.d)\.m?ts$/.test(name))
      .map((name) => `${folder}/${name}`),
  )
  for (const file of files) {
    const initializer = initializerOf(constant, await checkout.text(file))
    if (initializer === undefined) continue
    // A list that is computed from another has to be run.
    const names = setLiteral(initializer) ?? (await computedList(checkout, file, constant))
    if (Array.isArray(names) || names instanceof Set) return { file, names: new Set(names) }
  }
  throw new Unusable(
    problem('vocabulary-unreadable', `the edge from v${version} exports no list named ${constant}`, folders[0]),
  )
}
