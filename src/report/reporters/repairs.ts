// What a report says about repairs: the plan, the summary, and the command to run next.

import { basename } from 'node:path'
import type { PlannedCorrection, RepairDetails } from '../details/store.ts'
import { type Report, type Result, resultsBy } from '../model.ts'
import type { Table } from './overview.ts'
import { shellCommand } from './rerun.ts'
import { describeConversation, needsNewerDsh } from './result-text.ts'
import { count, plural } from './text.ts'

const LINES_SHOWN = 3

/** One for each session that is corrected. */
export function planTables(report: Report): Table[] {
  return resultsBy(report, 'repair').map(({ id, details }) => {
    const { corrections = [] } = details
    const verb = details.outcome === 'repaired' ? 'Repaired' : 'Would repair'
    const conversation = describeConversation(details)
    return {
      title: `${verb} ${id}${conversation ? ` (${conversation})` : ''}`,
      columns: ['line', 'finding', 'correction'],
      rows: corrections.map((correction) => [describeLines(correction), correction.code, describeAction(correction)]),
    }
  })
}

export function repairFacts(report: Report): string[] {
  const newer = resultsBy(report, 'repair').filter(needsNewerDsh)
  const results = resultsBy(report, 'repair').filter((result) => !needsNewerDsh(result))
  const having = (outcome: RepairDetails['outcome'], needsDecision = false) =>
    countSessions(
      results.filter(({ details }) => details.outcome === outcome && !details.needsDecision === !needsDecision),
    )
  const isUndo = report.command === 'repair' && report.subject.formatVersion === undefined
  const counts = {
    'Brought back': having('repaired'),
    'Can be brought back': having('would-repair'),
    'Put back as before the repair': having('undone'),
    'Needs your decision': having('not-repairable', true),
    'Needs a newer DSH': countSessions(newer),
    [isUndo ? 'Cannot be undone' : 'Cannot be repaired']: having('not-repairable'),
    'In use by another process, and left alone': having('held'),
    'Sound, and left alone': having('sound'),
    'No repair to undo': isUndo ? having(undefined) : 0,
  }
  const moved = results.filter(({ findings }) => findings.some(({ code }) => code === 'seqs-moved')).length
  return [
    ...Object.entries(counts).flatMap(([label, amount]) =>
      amount > 0 ? `${label}: ${plural(amount, 'session')}.` : [],
    ),
    ...(moved > 0
      ? [`In ${plural(moved, 'session')} events get other seqs, so links to them from elsewhere may be off.`]
      : []),
    ...(having('repaired') > 0 ? ["Every original is kept in its session's directory, and --undo puts it back."] : []),
  ]
}

/** The sentence leads to the command, which a reporter must not break or escape. */
export function nextRepair(
  report: Report,
  launcher: readonly string[],
): { sentence: string; command: string } | undefined {
  const marked = resultsBy(report, 'audit').filter(({ details }) => details.repairable)
  if (marked[0]?.details.repairArgs) {
    const sentence = `${plural(countSessions(marked), 'session')} can be repaired. This shows how, and changes nothing:`
    return { sentence, command: shellCommand([...launcher, ...marked[0].details.repairArgs]) }
  }
  if (!report.args || !resultsBy(report, 'repair').some(({ details }) => details.outcome === 'would-repair'))
    return undefined
  const only = report.selection?.only?.map((pattern) => `--only=${pattern}`) ?? []
  const command = shellCommand([...launcher, ...report.args.toSpliced(1, 0, '--write', ...only)])
  return { sentence: 'To apply this plan, stop DSH and run:', command }
}

/** The directories of one id are one session. */
function countSessions(results: readonly Result[]): number {
  return new Set(results.map(({ id }) => basename(id))).size
}

function describeLines({ lines }: PlannedCorrection): string {
  const more = lines.length > LINES_SHOWN ? ` and ${count(lines.length - LINES_SHOWN)} more` : ''
  return lines.slice(0, LINES_SHOWN).join(', ') + more || '-'
}

function describeAction({ file, action, drops, lines }: PlannedCorrection): string {
  const name = lines.length > 0 ? '' : `${basename(file)}: `
  return `${name}${action}${drops.length > 0 ? `. Drops ${drops.join(', ')}` : ''}`
}
