// The root, and the directories below it.

import { existsSync, mkdirSync, rmdirSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { NEWEST_VERSION } from '../src/formats/targets.ts'
import { type Check, check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import { skip } from '../src/report/skip.ts'
import { ALREADY_EXISTS, NOT_FOUND, refuses, rejects, same, succeeds } from './support/expect.ts'
import { refusesHeader } from './support/headers.ts'
import { oldLog } from './support/history.ts'
import { logPath, plantBytes, plantFile } from './support/planting.ts'
import { ID, type HeaderMembers } from './support/released-logs.ts'
import { samplesFor } from './support/samples.ts'
import { ACCESSES, listedIds, load, loadFresh, store } from './support/sessions.ts'
import { isAbsent, namesIn, snapshot, unchanged } from './support/snapshot.ts'
import { emptyTurns } from './support/stories.ts'

// Spelled out rather than computed, so that these checks do not depend on our own encoder.
const SESSION_DIRECTORIES: Record<string, Record<string, string>> = {
  plain: { 'plain-ID_1.2': 'plain-ID_1.2', 'a..b': 'a..b' },
  dots: { '.': '~002E', '..': '~002E~002E', '../x': '..~002Fx' },
  punctuation: { 'a~b': 'a~007Eb', 'a b': 'a~0020b', 'a\0b': 'a~0000b', 'a:%b': 'a~003A~0025b' },
  'non-ascii': { '\u00e9': '~00E9', 'e\u0301': 'e~0301', '😀': '~D83D~DE00', '\ud800': '~D800' },
}

const PROJECT_DIRECTORIES: Record<string, Record<string, string>> = {
  separators: {
    '/srv/app': '--srv-app--',
    '/srv/app/': '--srv-app---',
    '/a//b\\c:/d': '--a-b-c-d--',
    '/a/-b': '--a--b--',
    '/-x': '--x--',
    '/': '--root--',
  },
  escapes: { '/My proj/v1.2': '--My~0020proj-v1.2--', '/开发/~agent': '--~5F00~53D1-~007Eagent--' },
  long: { [`/${'x'.repeat(249)}é`]: `--${'x'.repeat(249)}~0--` },
}

export const layout: Check[] = [
  ...check('layout/session-directory-name', {
    title: "a session's directory is its escaped id",
    rules: ['LAY-1'],
    needs: ['files'],
    variants: SESSION_DIRECTORIES,
    async run(context, names) {
      await storeEach(context, ...Object.keys(names).map((id) => ({ id })))

      const hint = 'Keep A-Z a-z 0-9 . _ - and write any other UTF-16 unit as ~XXXX. Escape the ids "." and ".." whole.'
      same('directories', namesIn(dirname(dirname(logPath(context)))), Object.values(names).sort(), hint)
    },
  }),

  ...check('layout/project-directory-name', {
    title: "a project's directory is the key of its cwd",
    rules: ['LAY-2'],
    needs: ['files'],
    variants: PROJECT_DIRECTORIES,
    async run(context, names) {
      await storeEach(context, ...Object.keys(names).map((cwd, index) => ({ id: `s${index}`, cwd })))

      const hint =
        'Build the key from the cwd as it is given, by the steps of LAY-2 in docs/contract.md, in that order.'
      same('directories', projectsIn(context), Object.values(names).sort(), hint)
    },
  }),

  ...check('layout/no-cwd', {
    title: 'a session without a cwd is stored under _no-cwd',
    rules: ['LAY-3'],
    needs: ['files'],
    async run(context) {
      await storeEach(context, { cwd: undefined })

      same('directories', projectsIn(context), ['_no-cwd'], 'Use the name _no-cwd. Do not fill in a default cwd.')
    },
  }),

  ...check('layout/projects-share-a-key', {
    title: 'sessions of two projects with one key share a directory and keep their own cwd',
    rules: ['LAY-4'],
    needs: ['files'],
    async run(context) {
      const sessions = [
        { id: 'first', cwd: '/a/b-c' },
        { id: 'second', cwd: '/a-b/c' },
      ]
      await storeEach(context, ...sessions)
      const fresh = await context.mount()

      const hint = 'The key cannot be decoded. Take the cwd from the header, and let two projects share a directory.'
      same('directories', projectsIn(context), ['--a-b-c--'], hint)
      for (const { id, cwd } of sessions) {
        same('handle.header.cwd', (await load(fresh, id)).header.cwd, cwd, hint)
        same('stat header.cwd', (await fresh.stat(id))?.header.cwd, cwd, hint)
      }
    },
  }),

  ...check('layout/lookup-searches-every-project', {
    title: 'an id is found, and is taken, whichever project holds it',
    rules: ['LAY-5'],
    needs: ['files'],
    async run(context) {
      const { currentLog, header, turns } = await samplesFor(context)
      const places = Object.entries({ first: '/a', last: '/z', nowhere: undefined })
      for (const [id, cwd] of places) await plantFile(context, currentLog(undefined, { id, cwd }))
      const provider = await context.mount()

      const hint = 'To find an id, look in every directory under the root, _no-cwd included.'
      for (const [id] of places) {
        same('events', (await succeeds(load(provider, id), hint)).events, turns(2), hint)
        await refuses(provider.create(header({ id })), ALREADY_EXISTS, hint)
      }
    },
  }),

  ...check('layout/stray-files-are-ignored', {
    title: 'unrelated files at any level make no difference',
    rules: ['LAY-6'],
    needs: ['files'],
    async run(context) {
      const { currentLog, turns } = await samplesFor(context)
      const session = dirname(await plantFile(context, currentLog()))
      for (const directory of [context.root, dirname(session), session]) plantBytes(join(directory, '.DS_Store'), '\0')
      plantBytes(join(session, 'attachments', 'notes.txt'), 'notes')
      const provider = await context.mount()

      const hint = 'Descend only into directories, and in a session directory look only at generation names.'
      same('listed ids', await succeeds(listedIds(provider), hint), [ID], hint)
      same('events', (await succeeds(load(provider, ID, 'write'), hint)).events, turns(2), hint)
    },
  }),

  ...check('layout/empty-directory-is-no-session', {
    title: 'a session directory without a generation is not a session',
    rules: ['LAY-6'],
    needs: ['files'],
    async run(context) {
      const { header, turn } = await samplesFor(context)
      mkdirSync(dirname(logPath(context)), { recursive: true })
      const provider = await context.mount()

      const hint = 'A session exists when it has a generation. A crash can leave its directory without one.'
      same('listed ids', await succeeds(listedIds(provider), hint), [], hint)
      await refuses(provider.open(ID, 'read'), NOT_FOUND, hint)
      await succeeds(store(provider, header(), turn(1)), hint)
    },
  }),

  ...check('layout/missing-root-is-empty', {
    title: 'a missing root is an empty store, and only a write creates it',
    rules: ['MNT-5'],
    needs: ['files'],
    async run(context) {
      const { header } = await samplesFor(context)
      if (namesIn(context.root).length > 0) skip('not-applicable', "the adapter's createStorage puts files in the root")
      if (existsSync(context.root)) rmdirSync(context.root)

      const hint = 'Treat ENOENT from the root as an empty store, and create directories at the first write.'
      const provider = await succeeds(context.mount(), hint)
      same('listed ids', await succeeds(listedIds(provider), hint), [], hint)
      same('snapshot', await succeeds(provider.stat(ID), hint), undefined, hint)
      await succeeds(provider.create(header()), hint)

      isAbsent(context.root, hint)
    },
  }),

  ...check('layout/pending-session-leaves-nothing', {
    title: 'a session that is created and closed leaves nothing on disk',
    rules: ['WRT-1'],
    needs: ['files'],
    async run(context) {
      const { header } = await samplesFor(context)
      mkdirSync(context.root, { recursive: true })
      const provider = await context.mount()
      const disk = snapshot(context.root, { locks: true })

      await (await provider.create(header())).close()

      unchanged(disk, 'Create the directories, the lock and the log at the first write, not in create.')
    },
  }),

  ...check('layout/relative-root-is-resolved-at-mount', {
    title: 'a relative root does not move with the working directory',
    rules: ['MNT-4'],
    needs: ['files'],
    async run(context) {
      const { adapter, root, scratchDir } = context
      await plantFile(context, (await samplesFor(context)).currentLog())
      // Only a provider whose I/O we see shares our working directory.
      await context.watch(async () => (await context.mount()).list())
      const relativeStorage: unknown = JSON.parse(JSON.stringify(context.storage), (_, value: unknown) =>
        value === root ? basename(root) : value,
      )
      if (adapter.files?.root(relativeStorage) !== basename(root)) {
        skip('not-observable', 'the value of createStorage does not hold the root, so it cannot be made relative')
      }
      const workingDirectory = process.cwd()
      context.defer(() => process.chdir(workingDirectory))
      process.chdir(dirname(root))
      const mounted = await adapter.mount(relativeStorage)
      context.defer(() => mounted.dispose())

      process.chdir(scratchDir)

      const hint = 'Call path.resolve on the root once, when the provider is mounted.'
      same('listed ids after process.chdir', await succeeds(listedIds(mounted.persistence), hint), [ID], hint)
    },
  }),

  ...check('layout/misplaced-log-is-refused', {
    title: 'a log whose header does not lead back to its path does not open',
    rules: ['HDR-4'],
    needs: ['files'],
    variants: { id: { id: 'another' }, cwd: { cwd: '/elsewhere' } },
    run: (context, fault) =>
      refusesHeader(context, fault, "Compute the path from the header's id and cwd, and compare it with the file's."),
  }),

  ...check('layout/misnamed-generation-is-refused', {
    title: "a log whose header has another version than the file's name does not open",
    rules: ['HDR-4'],
    needs: ['files', 'history'],
    variants: { 'old-header': true, 'old-name': false },
    async run(context, isHeaderOld) {
      const older = Math.min(context.formatVersion - 1, NEWEST_VERSION)
      const log = isHeaderOld ? oldLog(older, emptyTurns(1)) : (await samplesFor(context)).currentLog()
      await plantFile(context, { ...log, version: isHeaderOld ? context.formatVersion : older })

      const hint = "Compare the header's version with the one in the file's name, and refuse the log if they differ."
      for (const access of ACCESSES) await rejects(loadFresh(context, ID, access), hint)
    },
  }),
]

async function storeEach(context: CheckContext, ...sessions: HeaderMembers[]): Promise<void> {
  const { header, turn } = await samplesFor(context)
  const provider = await context.mount()
  for (const members of sessions) await store(provider, header(members), turn(1))
}

/** A provider may keep files of its own in the root. */
function projectsIn({ root }: CheckContext): string[] {
  return namesIn(root).filter((name) => statSync(join(root, name)).isDirectory())
}
