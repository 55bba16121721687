import { join } from 'node:path'
import { expect, test } from 'vitest'
import { isMigrationStage, migrationStageName } from '../../../../src/logs/bytes/layout.ts'
import { walkProject } from '../../../../src/logs/bytes/walk.ts'
import { scratch } from '../../../support/scratch.ts'

test('every entry of a project is a session, a stray or ignored', () => {
  const names = ['a/session.jsonl', 'a/session.v4.jsonl', 'a/notes', 'b/Session.jsonl', 'c/notes', 'd.jsonl', 'e']
  const project = scratch(Object.fromEntries(names.map((name) => [name, ''])))
  expect(walkProject(project)).toMatchObject({
    sessions: [{ directory: join(project, 'a'), generations: [{ version: 4 }, { version: 0 }], otherNames: ['notes'] }],
    strays: [
      { path: join(project, 'd.jsonl'), kind: 'flat-log' },
      { path: join(project, 'b'), kind: 'no-generation' },
    ],
    ignored: [join(project, 'c'), join(project, 'e')],
  })
})

test("a migration's stage is told from that of a first write", () => {
  const names = [migrationStageName('0a', 'none'), migrationStageName('0a', 'zstd'), 'session.v4.jsonl.0a.tmp']
  expect(names.map(isMigrationStage)).toEqual([true, true, false])
})
