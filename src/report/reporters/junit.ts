// JUnit XML, as CI servers read it: a test suite for each folder or suite, and a test case for each result.

import { groupBy } from '../../base/collections.ts'
import { harmRank } from '../harm.ts'
import { partFinder, type Report, type Result, summarize } from '../model.ts'
import { isError } from '../results.ts'
import { headline } from './overview.ts'
import type { View } from './reporter.ts'
import { rerunCommand } from './rerun.ts'
import { describeResult } from './result-text.ts'
import { escapeMarkup, printable } from './text.ts'

export function junit(report: Report, view: View): string {
  const partOf = partFinder(report)
  const suiteOf = (result: Result) => {
    const { prefix, command } = partOf(result)
    const end = result.id.indexOf('/', prefix.length)
    return end === -1 ? command : result.id.slice(0, end)
  }
  // A CI server lists failures in the order of the file.
  const rankOf = ({ status, findings }: Result) =>
    status === 'failed' ? Math.min(...new Set(findings.filter(isError).map(harmRank))) : Infinity
  const ranked = report.results.map((result) => ({ result, rank: rankOf(result) }))
  const worstFirst = ranked.toSorted((a, b) => (a.rank === b.rank ? 0 : a.rank - b.rank)).map(({ result }) => result)
  const suites = [...groupBy(worstFirst, suiteOf)].flatMap(([name, results]) => [
    `  <testsuite${attributes({ name, ...counts(results) })}>`,
    ...results.map((result) => `    ${testCase(result, name, report, view)}`),
    '  </testsuite>',
  ])
  // Jenkins's schema has `skipped` on a suite only.
  const root = attributes({ name: headline(report), ...counts(report.results), skipped: undefined })
  return ['<?xml version="1.0" encoding="UTF-8"?>', `<testsuites${root}>`, ...suites, '</testsuites>', ''].join('\n')
}

/** JUnit has no expected failures, so they count as skipped. */
function counts(results: readonly Result[]): Record<string, number> {
  const { failed, expected, skipped } = summarize(results)
  return { tests: results.length, failures: failed, errors: 0, skipped: skipped + expected }
}

function testCase(result: Result, classname: string, report: Report, view: View): string {
  const start = `<testcase${attributes({ name: result.id, classname })}`
  const text = describeResult(result)
  switch (result.status) {
    case 'passed':
      return text ? `${start}><system-out>${escapeMarkup(text)}</system-out></testcase>` : `${start}/>`
    case 'expected':
    case 'skipped':
      return `${start}><skipped${attributes({ message: text })}/></testcase>`
    case 'failed': {
      const { code: type, message } = result.findings.find(isError) ?? {}
      const body = escapeMarkup(`${text}\n\nRerun: ${rerunCommand(report, result.id, view.launcher)}`)
      return `${start}><failure${attributes({ message, type })}>${body}</failure></testcase>`
    }
  }
}

function attributes(values: Record<string, string | number | undefined>): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined)
  return given.map(([name, value]) => ` ${name}="${escapeMarkup(printable(String(value)))}"`).join('')
}
