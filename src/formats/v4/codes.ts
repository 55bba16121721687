// Refusals of format v4 and of the edge that leads to it.

import { MEND_A_COPY } from '../codes.ts'
import { type CodeTable, faultsOf } from '../kernel/codes.ts'

const OLDER_SHAPE = `A plugin or tool written for an older format probably wrote it. ${MEND_A_COPY}`

export const V4_CODES = {
  'retired-plugin-source': {
    meaning: 'A v4 message has the source kind "plugin", which v4 replaced with the name of each producer.',
    hint: OLDER_SHAPE,
    intact: true,
  },
  'retired-result-wrapper': {
    meaning: 'Content holds a tool-result block, which v4 replaced with messages of the role "tool".',
    hint: OLDER_SHAPE,
    intact: true,
  },
  'retired-header-system': {
    meaning: 'A v4 request header holds a system prompt, which is a message of its own since v3.',
    hint: OLDER_SHAPE,
    intact: true,
  },
  'misplaced-developer-content': {
    meaning: 'The developer role, or a tool-addition or tool-removal block, is outside a developer/message.',
    hint: `A plugin or a model adapter probably wrote it. ${MEND_A_COPY}`,
    intact: true,
  },
  'invalid-fork-result': {
    meaning: 'A result that a fork wrote for a call that never started does not have its fixed form.',
    hint: `Its id holds its own seq, so renumbering the log breaks it. ${MEND_A_COPY}`,
  },
  'invalid-child-entry': {
    meaning: 'A subagent/catalog entry has a version, mode or label that the release does not know.',
    hint: 'Open the log with the build that wrote it.',
    intact: true,
  },
  'duplicate-child-entry': {
    meaning: 'Two subagent/catalog entries of one session name the same child.',
    hint: MEND_A_COPY,
    intact: true,
    relational: true,
  },

  'child-facts-required': {
    meaning: 'An older log was opened through a catalog that was not told about its children.',
    hint: 'The fault is in the call. Use createSessionFormatCatalogWithChildren, with [] for a session without children.',
    intact: true,
    unsupported: true,
  },
  'invalid-child-fact': {
    meaning:
      'What was supplied about a child is not a child fact, or its descriptor has no valid provider, mode or label.',
    hint: 'Look at the subagent/descriptor in the log of the child.',
    intact: true,
    unsupported: true,
  },
  'child-conflict': {
    meaning: "A child's own log disagrees with its parent's entry on creation time, mode or label.",
    hint: 'The child was probably recreated, or recorded with another clock than its parent.',
    intact: true,
    unsupported: true,
  },
  'nested-tool-result': {
    meaning: 'A v3 tool result holds another tool result, for which v4 has no form.',
    hint: 'Keep using a release that writes v3 for this session.',
    intact: true,
    unsupported: true,
  },
  'premature-defer-loading': {
    meaning: 'A tool in a v3 request header has deferLoading, which would gain a meaning in v4.',
    hint: 'Keep using a release that writes v3 for this session.',
    intact: true,
    unsupported: true,
  },
} as const satisfies CodeTable

export const v4Fault = faultsOf(V4_CODES)
