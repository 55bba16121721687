// The codes of `run`. A code says how a check failed; each finding brings the hint of its check.

import type { CodeTable } from '../formats/kernel/codes.ts'
import { findingsOf } from '../report/findings.ts'

export const CHECK_CODES = {
  'wrong-result': {
    meaning: 'A call succeeded, and gave something other than the rule demands.',
    harm: 'wrong-answer',
  },
  'wrongly-refused': { meaning: 'A call was rejected that must succeed.', harm: 'stops-work' },
  'not-refused': { meaning: 'A call succeeded that must be rejected.', harm: 'wrong-answer' },
  'wrong-error': {
    meaning: 'A call was rejected, as it must be, but with another class of error.',
    harm: 'wrong-error',
  },
  'wrong-message': { meaning: 'An error lacks a phrase that its message must have.', harm: 'wrong-error' },
  'storage-changed': {
    meaning: 'A file or directory appeared, changed or went where nothing may.',
    harm: 'loses-data',
  },
  'file-missing': { meaning: 'A file is not where DSH looks for it.', harm: 'risks-data' },
  'file-damaged': { meaning: 'A file that the provider wrote is not a complete log.', harm: 'loses-data' },
  'acknowledged-lost': {
    meaning: 'After a fault or crash, something is gone that a call had reported as durable.',
    harm: 'loses-data',
  },
  'partial-generation': {
    meaning: "After a fault or crash, an unfinished file has a generation's name.",
    harm: 'risks-data',
  },
  'wrongly-staged': {
    meaning: "A successor was staged outside its session's directory, or under a generation's name.",
    harm: 'risks-data',
  },
  'claim-kept': { meaning: 'After an open failed, the session still counts as owned.', harm: 'stops-work' },
  'reported-absent': { meaning: 'An I/O error made a stored session look absent.', harm: 'risks-data' },
  'rule-broken': { meaning: 'The check failed in a way that has no code of its own.', harm: 'wrong-answer' },
  'unexpected-error': {
    meaning: 'A call threw where the check expects no error, or gave a value of the wrong shape.',
    harm: 'stops-work',
  },
  timeout: { meaning: 'No call settled within the time limit.', harm: 'stops-work' },
  'uncaught-error': {
    meaning: 'The provider threw where no caller can catch it, or left a rejection unhandled.',
    harm: 'stops-work',
  },
  'process-ended': { meaning: "The provider's process exited or was killed during the check.", harm: 'stops-work' },
  'resource-leak': {
    harm: 'stops-work',
    meaning:
      "The provider left connections, files or timers after its disposal, or used up its process's memory or file descriptors.",
  },
  'provider-process-failed': {
    meaning: 'A second process, or the program behind `--exec`, ended or broke the protocol.',
    harm: 'stops-work',
  },
  'hook-failed': {
    meaning: "One of the adapter's own hooks threw during a check, which therefore did not judge the provider.",
    hint: 'Fix the hook in the adapter. `plant` must store any rows as they are, even those of a damaged log.',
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
    harm: 'risks-data',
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
