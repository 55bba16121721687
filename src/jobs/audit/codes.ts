// The codes of the findings that `audit`, `migrate` and `repair` make themselves. Those of a log's rows come from its catalog.

import type { CodeTable } from '../../formats/kernel/codes.ts'
import { findingsOf } from '../../report/findings.ts'

const STOP_DSH = 'With DSH stopped,'

export const STORE_CODES = {
  'mixed-encodings': {
    intact: true,
    meaning: 'The store has both plain and Zstandard logs.',
    hint: 'If one file holds the whole session, repair keeps that one. Otherwise stop DSH, and move one out of the store. Do not rename it or compress it in one piece.',
  },
  'flat-log': {
    intact: true,
    meaning: 'A log lies directly in a project directory.',
    hint: `${STOP_DSH} move the file out of the store and keep it.`,
  },
  'duplicate-session-id': {
    intact: true,
    meaning: 'One id is stored in several project directories.',
    hint: 'If one copy is shorter or of no use here, repair sets it aside. Otherwise the choice is yours: with DSH stopped, move all but one of the directories out of the store, and keep them.',
  },
  'blocked-by-store': {
    intact: true,
    meaning: 'A fault elsewhere in the store keeps this session from opening.',
    hint: 'Leave this session alone, and mend the entry that is named.',
  },
  'lookup-fails': {
    intact: true,
    meaning: 'DSH looks for the id in every project, and fails on an entry that has its name but is no session.',
    hint: `${STOP_DSH} move the entry that is named out of the store, and keep it.`,
  },
  'not-writable': {
    intact: true,
    meaning: 'DSH can read the session, but cannot lock or write it, and so cannot resume it.',
    hint: 'Run the audit as the user that DSH runs as. That user must be able to write the directory, the log and session.lock, which must be a file.',
  },
  'no-hard-links': {
    intact: true,
    meaning: 'The volume has no hard links, which DSH needs to publish a successor or start a session.',
    hint: `${STOP_DSH} move DSH's home to a volume that has hard links. FAT, exFAT and many shared folders have none.`,
  },
  'other-platform': {
    intact: true,
    meaning: 'A session from Windows lies in the store of another system, where DSH neither lists nor opens it.',
    hint: 'Open it with DSH on Windows, and keep sync tools away from the store. To use it here, it needs a cwd of this system in line 1, which only you can choose, and the directory of that cwd. If this is a copy of a Windows store, audit it with --platform windows.',
  },
  'in-database': {
    meaning:
      "The root has DSH's SQLite store, which is not read, so the session was not judged. A log beside it may be stale.",
    hint: 'Export the session from DSH, and audit the zip. If DSH no longer uses SQLite here, audit a copy of the root without .segments.',
  },
  'not-a-log-file': {
    meaning: "A generation's name belongs to a directory, or to a link that leads nowhere.",
    hint: `${STOP_DSH} put the log back in its place, or move the entry out of the store.`,
  },
  vanished: {
    meaning: 'A file or directory was removed while the store was being read, so it was not judged.',
    hint: 'Run the audit again.',
  },
  'audit-error': {
    meaning: 'The audit itself failed on a log, so it was not judged.',
    hint: 'This says nothing about the log. If you raised a limit, lower it again; otherwise please report it.',
  },
  'dangling-link': {
    severity: 'warning',
    meaning: 'A link in the store leads nowhere. DSH passes over it.',
    hint: 'If it led to sessions, bring them back as real directories.',
  },
  'linked-directory': {
    severity: 'warning',
    intact: true,
    meaning: 'A project or session directory is a symbolic link, which DSH does not list.',
    hint: `${STOP_DSH} replace the link with the directory itself.`,
  },
  'no-generation': {
    severity: 'warning',
    meaning: 'A session directory has files named session*, but none with the name of a generation.',
    hint: 'A .tmp file alone is a first write that never finished. If a log was renamed, give it its name back.',
  },
  'dropped-rows': {
    severity: 'warning',
    meaning: 'A bad row in the last turn makes DSH silently drop it and every row after it.',
    hint: 'Copy the file before the session is resumed: the rows are still in it, and DSH may then cut them off. Where the bad row has a correction, repair brings them back.',
  },
  'hidden-rows': {
    severity: 'warning',
    meaning: 'A damaged Zstandard frame looks like a torn tail, so DSH silently drops it and every frame after it.',
    hint: 'Copy the file before the session is resumed, or restore it from a backup if you have one.',
  },
  'log-passed-over': {
    severity: 'warning',
    meaning:
      'A file starts with a session header, but DSH does not read it under this name or in this place. It was not judged.',
    hint: 'If it is a copy that you meant to keep, move it out of the store. If it holds a session that you miss, DSH reads only <project>/<session>/session[.vN].jsonl[.zstd].',
  },
  'conflict-copy': {
    severity: 'warning',
    meaning: 'A session directory is named as a sync tool names the copy that it makes of a conflict.',
    hint: `${STOP_DSH} move it out of the store, and keep it: it may hold turns that the original lacks. Do not let a sync tool share a store.`,
  },
  'database-set-aside': {
    severity: 'warning',
    meaning: 'DSH put a damaged SQLite store aside. Its sessions are gone, or have fallen back to stale logs.',
    hint: 'Keep the files named *.unreadable-*, and restore the store from a backup if you have one.',
  },
  'stale-successor': {
    severity: 'warning',
    intact: true,
    meaning: 'An older generation has events that the one DSH reads lacks.',
    hint: 'An older DSH went on writing after the migration, or the migration dropped a bad tail. If only the older log grew, repair brings its events back. If both did, keep both files. Use one DSH release for this store.',
  },
  'catalogs-disagree': {
    severity: 'warning',
    meaning: 'Your catalog and the reference catalog give different verdicts.',
    hint: 'The verdict is that of your catalog, whose release may know more or less than the reference does.',
  },
  'more-findings': {
    severity: 'note',
    meaning: 'A log has more faults than are listed.',
    hint: 'Mend those that are listed, and audit again.',
  },
  'torn-tail': {
    severity: 'note',
    intact: true,
    meaning: 'The log ends in a write that was cut short, or is still under way.',
    hint: 'Nothing to do: DSH reads up to it, and repairs it when it next writes.',
  },
  'child-unread': {
    severity: 'note',
    intact: true,
    meaning:
      "A child's log cannot be read in full, so its parent's successor would not say how to go on with that child.",
    hint: 'Fix the child first, or move its directory out of the store. The successor is written only once.',
  },
  'leftover-stage': {
    severity: 'note',
    intact: true,
    meaning: 'A temporary file was left by a write or migration that was interrupted, or is still under way.',
    hint: 'DSH ignores it. It can be deleted while DSH is stopped, and migrate removes those of migrations.',
  },
  'windows-session': {
    severity: 'note',
    intact: true,
    meaning: 'The session was written on Windows, and is judged as it would be there.',
    hint: 'DSH on any other system neither lists nor opens it.',
  },
  'session-held': {
    severity: 'warning',
    intact: true,
    meaning: 'Another process has the session open for writing, so no other can resume, migrate or repair it.',
    hint: 'Close the session in that DSH, or stop it, and try again. Do not delete session.lock: two writers would damage the log.',
  },
  'successor-incomplete': {
    meaning: 'The successor would lack something that the store still holds, so the session was not migrated.',
    hint: 'After migration, DSH reads only the new file. Fix what the other findings name, and run migrate again.',
  },
  'not-the-owner': {
    meaning: 'The session belongs to another user, who could not use the new files. Nothing was written.',
    hint: "Run the command as the owner, for example with sudo -u '#<user>'. If the store has several owners, first give it to the user that DSH runs as.",
  },
  'migration-failed': {
    meaning: 'The provider did not publish a successor.',
    hint: 'Run migrate again once the cause is gone. It never changes a source.',
  },
} as const satisfies CodeTable

export const storeFinding = findingsOf(STORE_CODES)
