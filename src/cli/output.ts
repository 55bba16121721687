// Which reporter writes where, from `--json`, `--reporter` and `--out`.

import { basename, delimiter, dirname, extname, join, relative } from 'node:path'
import { fs } from '../base/builtins.ts'
import { isSamePlace, isStream } from '../base/files.ts'
import { CannotRunError } from '../base/job.ts'
import { Outputs } from '../logs/outputs.ts'
import type { Report } from '../report/model.ts'
import { REPORTERS, type ReporterName, type View } from '../report/reporters/reporter.ts'
import type { CommonOptions } from './options.ts'

interface Output {
  reporter: ReporterName
  /** Absent for standard output. */
  file?: string
}

const NAMES = Object.keys(REPORTERS) as ReporterName[]
/** These are lines for a log to show, so they can share standard output. */
const LINE_BY_LINE = new Set<ReporterName>(['terminal', 'github'])

/** Standard output always gets a report: the terminal's, unless another is asked for. No file may be one of `inputs`. */
export function planOutputs({ json, reporter = [], out }: CommonOptions, inputs: readonly string[] = []): Output[] {
  const named = reporter.map(parseReporter)
  const outputs = out === undefined ? named : sendTo(out, named)
  if (json && !outputs.some((output) => output.reporter === 'json' && !output.file)) outputs.push({ reporter: 'json' })

  const printed = outputs.filter(({ file }) => file === undefined).map((output) => output.reporter)
  if (printed.length > 1 && !printed.every((name) => LINE_BY_LINE.has(name))) {
    throw new CannotRunError(`${printed.join(' and ')} cannot share standard output. Use --reporter <name>=<file>.`)
  }
  refuseHarm(
    outputs.flatMap(({ file }) => file ?? []),
    inputs,
  )
  return printed.length === 0 ? [{ reporter: 'terminal' }, ...outputs] : outputs
}

function refuseHarm(files: readonly string[], inputs: readonly string[]): void {
  const reports = new Outputs('report', { sources: inputs })
  for (const file of files) reports.check(file)
  const replaced = files.filter((file) => !isJobSummary(file) && !isStream(file))
  const shared = replaced.find((file, index) =>
    [...inputs, ...replaced.slice(0, index)].some((other) => isSamePlace(file, other)),
  )
  if (shared !== undefined) throw new CannotRunError(`${shared} is named for two outputs. Give each its own file.`)
}

/** The step may have written to it already. */
function isJobSummary(file: string): boolean {
  const summary = process.env.GITHUB_STEP_SUMMARY
  return !!summary && isSamePlace(file, summary)
}

function parseReporter(text: string): Output {
  const [name, ...rest] = text.split('=')
  const reporter = NAMES.find((known) => known === name)
  if (!reporter) throw new CannotRunError(`There is no reporter named ${name}. Choose from ${NAMES.join(', ')}.`)
  return { reporter, file: rest.join('=') || undefined }
}

function sendTo(out: string, named: Output[]): Output[] {
  const placed = named.filter(({ file }) => file !== undefined)
  const unplaced = named.filter(({ file }) => file === undefined).map(({ reporter }) => reporter)
  if (unplaced.length === 0) unplaced.push(NAMES.find((name) => REPORTERS[name].extension === extname(out)) ?? 'json')

  const isFolder = /[\\/]$/.test(out) || fs.statSync(out, { throwIfNoEntry: false })?.isDirectory()
  if (unplaced.length > 1 && !isFolder) {
    throw new CannotRunError(`${unplaced.join(' and ')} cannot share ${out}. End it with / to make it a folder.`)
  }
  const fileFor = (name: ReporterName) => (isFolder ? join(out, `report${REPORTERS[name].extension}`) : out)
  return [...placed, ...unplaced.map((reporter) => ({ reporter, file: fileFor(reporter) }))]
}

/** Prints before it writes, so that a file that cannot be written does not cost the result. */
export async function writeOutputs(
  report: Report,
  outputs: readonly Output[],
  { print, ...shared }: Pick<View, 'verbose' | 'baseDir'> & { print: (text: string) => Promise<void> },
): Promise<void> {
  const plain: View = { ...shared, colour: false, launcher: launcher() }
  const render = async ({ reporter }: Output, view: View) => (await REPORTERS[reporter].load())(report, view)

  for (const output of outputs) {
    if (output.file === undefined) await print(await render(output, { ...plain, ...screen() }))
  }
  for (const output of outputs) {
    if (output.file === undefined) continue
    const append = isJobSummary(output.file)
    // Markdown needs a blank line after whatever came before, which may lack its line end.
    const gap = append && fs.statSync(output.file, { throwIfNoEntry: false })?.size ? '\n\n' : ''
    await new Outputs('report').save({ path: output.file, content: gap + (await render(output, plain)), append })
  }
}

function screen(): Pick<View, 'colour' | 'columns'> {
  const { stdout, env } = process
  const isForced = env.FORCE_COLOR !== undefined && !['0', 'false'].includes(env.FORCE_COLOR)
  const colour =
    !env.NO_COLOR && (isForced || (stdout.isTTY === true && env.TERM !== 'dumb' && env.FORCE_COLOR === undefined))
  return { colour, columns: stdout.columns || undefined }
}

/** How this program was started, in words that work when the user types them again. */
function launcher(): string[] {
  const script = process.argv[1] ?? ''
  const fromHere = relative(process.cwd(), script)
  // A project's own copy is not on the user's PATH, and `npx` finds it from any folder below the project.
  if (/^(\.\.[\\/])*node_modules[\\/]/.test(fromHere)) return ['npx', 'dsh-conformance']
  // A folder of packages is on the PATH only while npm runs a command.
  const isOnPath = !script.includes('node_modules') && process.env.PATH?.split(delimiter).includes(dirname(script))
  if (isOnPath && extname(script) === '') return [basename(script)]
  return ['node', fromHere.startsWith('..') ? script : fromHere]
}
