// The codes of `run`. A code says how a check failed; each finding brings the hint of its check.

import type { CodeTable } from '../formats/kernel/codes.ts'
import { findingsOf } from '../report/findings.ts'

export const CHECK_CODES = {
  'wrong-result': { meaning: 'A call succeeded, and gave something other than the rule demands.' },
  'wrongly-refused': { meaning: 'A call was rejected that must succeed.' },
  'not-refused': { meaning: 'A call succeeded that must be rejected.' },
  'wrong-error': { meaning: 'A call was rejected, as it must be, but with another class of error.' },
  'wrong-message': { meaning: 'An error lacks a phrase that its message must have.' },
  'storage-changed': { meaning: 'A file or directory appeared, changed or went where nothing may.' },
  'file-missing': { meaning: 'A file is not where DSH looks for it.' },
  'file-damaged': { meaning: 'A file that the provider wrote is not a complete log.' },
  'acknowledged-lost': { meaning: 'After a fault or crash, something is gone that a call had reported as durable.' },
  'partial-generation': { meaning: "After a fault or crash, an unfinished file has a generation's name." },
  'wrongly-staged': {
    meaning: "A successor was staged outside its session's directory, or under a generation's name.",
  },
  'claim-kept': { meaning: 'After an open failed, the session still counts as owned.' },
  'reported-absent': { meaning: 'An I/O error made a stored session look absent.' },
  'rule-broken': { meaning: 'The check failed in a way that has no code of its own.' },
  'unexpected-error': { meaning: 'A call threw where the check expects no error, or gave a value of the wrong shape.' },
  timeout: { meaning: 'No call settled within the time limit.' },
  'uncaught-error': { meaning: 'The provider threw where no caller can catch it, or left a rejection unhandled.' },
  'process-ended': { meaning: "The provider's process exited or was killed during the check." },
  'resource-leak': {
    meaning: "The provider used up its process's memory or file descriptors, in this check or in those before it.",
  },
  'provider-process-failed': {
    meaning: 'A second process, or the program behind `--exec`, ended or broke the protocol.',
  },
  'cleanup-failed': {
    meaning: "Disposing of an instance or destroying a storage failed (warning), or the adapter's `teardown` did.",
  },
  'differs-from-dsh': {
    meaning: "The provider does something that is allowed, but that DSH's does not.",
    severity: 'note',
  },
  'risks-data': {
    meaning: 'No rule forbids what the provider does, but a user could lose data by it.',
    severity: 'warning',
  },
  'provider-output': { meaning: 'What the provider printed during a check that failed.', severity: 'note' },
  'skipped-by-adapter': {
    meaning: 'The adapter itself asked for the check to be skipped, which `verify` fails.',
    severity: 'warning',
  },
} as const satisfies CodeTable

export type CheckCode = keyof typeof CHECK_CODES

export const checkFinding = findingsOf(CHECK_CODES)
