// The codes of the release check's findings.

import type { CodeTable } from '../../formats/kernel/codes.ts'
import { findingsOf } from '../../report/findings.ts'
import type { Finding } from '../../report/model.ts'

const REGENERATE_INVENTORY =
  "Do not edit it by hand: restore it from git, or run the checkout's gen-persistence-catalog."
const EDIT_RECORD = "Write or update the record with the checkout's persistence-changes script."

export const RELEASE_CODES = {
  'unreadable-file': {
    meaning: 'A file that the check needs is missing, or is not the text, JSON or YAML that it should be.',
    hint: 'Restore or correct the file.',
  },
  'part-missing': {
    meaning: 'The checkout lacks sources or documents that DSH had by this format version.',
    hint: 'Check out the whole repository, or restore them. If your fork never had them, accept this in a baseline.',
  },
  'sources-not-judged': {
    meaning: 'What the check must see depends on a package that is not installed.',
    hint: "Install the checkout's dependencies.",
  },
  'import-stood-in': {
    severity: 'note',
    meaning: 'The sources import a package that is not installed, but what was checked does not depend on it.',
  },
  'writer-version-unreadable': {
    meaning: 'SESSION_FORMAT_VERSION is not a plain number in the source.',
    hint: 'Write `export const SESSION_FORMAT_VERSION = <digits>`, with no type annotation before the number.',
  },
  'edge-metadata-invalid': {
    meaning: "An edge package's dsh.sessionFormatMigration is missing or has the wrong members.",
    hint: 'It has exactly from, to, export, migration, sourceCodec, targetCodec, targetHeaderValidator and targetRestorer.',
  },
  'edge-not-adjacent': {
    meaning: 'An edge does not lead to the very next version.',
    hint: 'Make one edge for each step.',
  },
  'edge-misnamed': {
    meaning: "An edge's package name or directory does not spell its two versions.",
    hint: "Rename it. If a fork publishes it under another npm scope, set the config's release.scope.",
  },
  'edge-not-continued': {
    meaning: "An edge's source codec is not the previous edge's target codec.",
    hint: 'Re-export the codec of the previous edge under the same name, so that a released format has one reader.',
  },
  'edge-dependency-missing': {
    meaning: 'An edge does not depend on the previous edge.',
    hint: 'Add it to dependencies.',
  },
  'edge-export-mismatch': {
    meaning: "An edge's sources do not load, or do not export what its metadata declares.",
    hint: 'Correct the sources or the metadata.',
  },
  'edge-chain-broken': {
    meaning: 'A version below the writer has no edge or several, or an edge starts at or above the writer.',
    hint: 'Raise SESSION_FORMAT_VERSION and add its edge in the same change.',
  },
  'catalog-dependency-wrong': {
    meaning: 'The catalog package lacks an edge, or does not have the session package as a peer and for development.',
    hint: 'Edges belong in dependencies. The session package belongs in peerDependencies and devDependencies alone.',
  },
  'catalog-stale': {
    meaning: 'The generated catalog is missing, or does not assemble the declared edges up to the writer.',
    hint: "Run the checkout's gen-session-format-catalog.",
  },
  'status-record-invalid': {
    meaning: 'A status page does not have exactly one closed record with the right members.',
    hint: 'Correct the fenced block.',
  },
  'status-records-differ': {
    meaning: 'The English and Chinese status pages do not give the same record.',
    hint: 'Change both pages together.',
  },
  'released-above-writer': {
    meaning: 'The latest released version is above the writer.',
    hint: 'Raise the release record only after a release that writes the version is published.',
  },
  'release-evidence-missing': {
    meaning: "The status page does not tie the evidence tag to the writer's source.",
    hint: 'Name the tag and packages/core/session/src/types.ts on one line, each in backticks, or link to both on GitHub.',
  },
  'checkpoint-missing': {
    meaning: 'The finalized version has no checkpoint, or the checkpoint names a schema that no change record holds.',
    hint: 'Restore the file from git. A finalized version keeps its checkpoint and records for good.',
  },
  'checkpoint-unexpected': {
    meaning: 'A checkpoint is misnamed, or is of a version that is not finalized.',
    hint: 'Name it v<N>.json, and record N as finalized on both status pages.',
  },
  'finalized-version-order': {
    meaning: 'The finalized version is above the writer.',
    hint: 'Finalize only a version that the checkout writes or has written.',
  },
  'finalized-format-changed': {
    meaning: 'A breaking change was made to a finalized version.',
    hint: 'Undo the change, or make it in the next format version, with an edge that leads there.',
  },
  'source-ref-invalid': {
    meaning: 'The source ref is not the full id of a local commit that wrote an older format.',
    hint: 'Give all the digits of the last commit that wrote the older format. A shallow clone has to fetch it first.',
  },
  'vocabulary-unreadable': {
    meaning: 'A list of event types is missing, or is not a set of distinct names.',
    hint: "The writer's list is a `new Set([...])` of string literals. The edge from vN exports RELEASED_VN_EVENT_TYPES.",
  },
  'event-type-refused': {
    meaning:
      'The checkout adds an event type that its own Session or catalog does not know, so a log with one would not open.',
    hint: "Run the checkout's gen-persistence-catalog, and give the current format's restorer the installed vocabulary.",
  },
  'vocabulary-differs': {
    meaning: "An edge's frozen vocabulary is not that of the last writer of its source format.",
    hint: 'A missing name makes valid logs fail to migrate, and an extra one gives meaning to foreign events. Make the sets equal.',
  },
  'inventory-invalid': { meaning: 'A schema inventory breaks the rules of its layout.', hint: REGENERATE_INVENTORY },
  'schema-digest-mismatch': { meaning: "A root's digest is not that of its schema.", hint: REGENERATE_INVENTORY },
  'inventory-stale': {
    meaning: "The inventory's header version is not the writer's.",
    hint: "Run the checkout's gen-persistence-catalog.",
  },
  'schema-limit': {
    meaning: 'A schema is past our limit of depth, or a pair of them past our limit of comparisons.',
    hint: 'The limit is ours, so the schema was not judged. Real schemas are far below it.',
  },
  'record-invalid': { meaning: 'A change record is malformed, or disagrees with its snapshot.', hint: EDIT_RECORD },
  'history-broken': {
    meaning: 'The change records do not form one chain for each root.',
    hint: 'After a merge, make the later record follow the earlier one.',
  },
  'version-bump-required': {
    meaning: 'A breaking change is made without a new format version.',
    hint: 'Make the change compatible, or raise the format version and record the change as a version-bump.',
  },
  'version-transition-required': {
    meaning: 'A record says version-bump, but does not itself raise the header version.',
    hint: 'Gather all the breaking changes of a version in the record that raises SessionHeader.version.',
  },
  'unacknowledged-changes': { meaning: 'A root differs from what its latest change record holds.', hint: EDIT_RECORD },
} as const satisfies CodeTable

export type ReleaseCode = keyof typeof RELEASE_CODES

const releaseFinding = findingsOf(RELEASE_CODES)

/** `file` is a path from the top of the checkout. */
export function problem(code: ReleaseCode, message: string, file?: string, line?: number): Finding {
  return releaseFinding(code, { message, file, line })
}
