// The refusals that a provider adds to those of its catalog.

import { type CodeTable, faultsOf } from '../../formats/kernel/codes.ts'
import type { Layer } from '../../formats/kernel/errors.ts'

export const PROVIDER: Layer = { stage: 'provider' }

export const PROVIDER_CODES = {
  'header-incomplete': {
    meaning: 'The file is empty, or ends inside its header.',
    hint: 'Keep the file unless it is empty: an editor may only have changed its line endings. Restore it from a backup if you have one.',
  },
  'retired-header-field': {
    meaning: 'The header has sandboxMode or approvalPolicy, which only builds before the first release wrote.',
    hint: 'Move the session out of the store, and remove the field from the header of a copy.',
    intact: true,
    breaksListing: 'always',
  },
  'name-version-mismatch': {
    meaning: "The file's name and its header give different format versions.",
    hint: 'Renaming a log does not migrate it. Run repair, which trusts the header.',
    intact: true,
    breaksListing: 'always',
  },
  'misplaced-log': {
    meaning: "The header's id and cwd lead to another directory than the one that holds the file.",
    hint: 'With DSH stopped, move its directory to --<cwd>--/<id>, with the values of line 1. In the cwd, write each slash as a dash, and leave out the first.',
    intact: true,
    breaksListing: 'always',
  },
} as const satisfies CodeTable

export const providerFault = faultsOf(PROVIDER_CODES)
