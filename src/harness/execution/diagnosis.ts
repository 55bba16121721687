// From what a check observed to its cause: the one rule that broke, the harm, and a hint that fits the observation.

import { isAbsolute } from 'node:path'
import { fileURLToPath } from 'node:url'
import { packagePath } from '../../base/own-package.ts'
import { slashPath } from '../../base/paths.ts'
import { shorten } from '../../base/shorten.ts'
import type { Finding, Harm } from '../../report/model.ts'
import { CHECK_CODES, type CheckCode } from '../codes.ts'
import type { Breach, Symptom } from '../failure.ts'

/** What goes wrong even in the plainest use of the provider. Each is then no fault of the check that meets it again. */
export type PlainFault = Symptom & { rule: string }

type Diagnosis = Pick<Finding, 'rule' | 'cause' | 'harm' | 'hint' | 'file' | 'line'>

/** The rules that a failure of each code is likely to break. The first that the check cites is the one. */
const RULES_BY_CODE: Partial<Record<CheckCode, string>> = {
  'storage-changed': 'PUB-3 REP-7 REP-3 GEN-5 GEN-8 PUB-7',
  'file-damaged': 'REP-4 WRT-2 PUB-5 PUB-6',
  'partial-generation': 'WRT-2 PUB-6',
  'acknowledged-lost': 'WRT-3 HND-13 HND-18 LIV-2',
  'claim-kept': 'API-10',
  'reported-absent': 'ERR-8',
  'wrongly-refused': 'REP-2',
  'unexpected-error': 'REP-2',
}

/** Each keeps a log from being overwritten, mixed with another or served in part, so any breach puts data at risk. */
const GUARDS = new Set(
  `API-6 API-8 API-12 API-16 HND-5 HND-7 HND-8 HND-10 HND-11 HND-13 HND-18 MNT-7 VAL-2 LIV-1 LIV-2 LIV-3 LIV-4
   STO-1 STO-2 STO-3 STO-4 STO-5 STO-6 PAR-1 PAR-2 GEN-3 GEN-4 GEN-5 GEN-6 DMG-1 DMG-2 DMG-4 DMG-5 DMG-6 DMG-7
   REP-1 REP-2 REP-3 REP-4 REP-6 REP-7 WRT-2 WRT-3 WRT-4 PUB-3 PUB-5 PUB-6 PUB-7 PUB-9 RAC-2 RAC-3 RAC-6
   LCK-1 LCK-4 ERR-8`.split(/\s+/),
)

/** Under such a rule, a session that is refused with one of these is lost to its user. */
const LOSSES = new Map<unknown, string>([
  ['SessionPersistenceNotFoundError', 'A session must be stored where a new instance looks for it.'],
  ['SessionPersistenceCorruptionError', 'What the provider writes must be what it can read.'],
])
/** The engine has no other way to tell its own TypeErrors from those that a provider throws on purpose. */
const ENGINE_TYPE_ERROR = /^Cannot (read|set|destructure|convert)\b|\bis not (a function|iterable|a constructor)\b/

export function diagnose(breach: Breach, cited: readonly string[], plainFaults: readonly PlainFault[] = []): Diagnosis {
  const { code = 'rule-broken' } = breach
  const seen = symptomOf(breach)
  const plain = plainFaults.find(({ name }) => name === seen?.name)
  const symptom = plain ? { ...plain, rules: [], isTelling: true } : seen
  const suspects = [...(symptom?.rules ?? []), ...(RULES_BY_CODE[code]?.split(' ') ?? [])]
  const likeliest = cited.find((each) => (symptom?.rule ? symptom.rules : suspects)?.includes(each))
  const rule = symptom?.rule ? (likeliest ?? symptom.rule) : (breach.rule ?? likeliest ?? cited[0])
  const name = symptom?.name ?? code
  return {
    rule,
    cause: symptom?.isTelling || !rule ? name : `${name} (${rule})`,
    harm: harmOf(breach, symptom, rule),
    hint: symptom?.isTelling ? (symptom.hint ?? breach.hint) : (breach.hint ?? symptom?.hint),
    ...placeOf(breach.cause),
  }
}

export function symptomOf({ symptom, code, cause }: Breach): Symptom | undefined {
  const isThrow = code === 'wrongly-refused' || code === 'unexpected-error'
  return symptom ?? (isThrow && cause !== undefined ? symptomOfThrow(cause) : undefined)
}

function symptomOfThrow(error: unknown): Symptom {
  const { name, message = error } = Object(error) as { name?: unknown; message?: unknown }
  const lost = LOSSES.get(name)
  // For one of DSH's errors the name is the cause. Its message only tells where it showed.
  if (/^Session\w+Error$/.test(String(name))) return { name: `a call rejects with ${String(name)}`, hint: lost }
  const thrown = { name: `a call rejects with ${String(name)}: ${withoutParticulars(String(message))}` }
  if (!isSlip(error)) return thrown
  const hint = 'This is a programming error, not a refusal. Look at the place that threw, or at what the call returned.'
  return { ...thrown, hint, isTelling: true }
}

/** Whether the engine threw it, for a mistake in the code. */
export function isSlip(error: unknown): boolean {
  const { name, message } = Object(error) as Error
  return name === 'ReferenceError' || (name === 'TypeError' && ENGINE_TYPE_ERROR.test(message))
}

/** Ids, paths and counts differ between the repeats of one cause. */
export function withoutParticulars(text: string): string {
  return shorten(text.split('\n')[0]!.replace(/"[^"]*"|\S*[\d/\\]\S*/g, '*'), 100)
}

function harmOf({ code = 'rule-broken', cause }: Breach, symptom: Symptom | undefined, rule = ''): Harm {
  const harm = symptom?.harm ?? (CHECK_CODES[code] as { harm?: Harm }).harm ?? 'wrong-answer'
  if (!GUARDS.has(rule)) return harm
  if (harm === 'wrong-answer') return 'risks-data'
  return harm === 'stops-work' && LOSSES.has(Object(cause).name) ? 'loses-data' : harm
}

export interface Frame {
  path: string
  line: number
  /** It awaits the frames above it, and did not call them. */
  isAsync: boolean
  isOurs: boolean
}

/** Those that are in a file, the innermost first. */
export function framesOf(error: unknown): Frame[] {
  const stack = String(Object(error).stack)
  return [...stack.matchAll(/^\s+at (async )?(?:.*? \()?(.+?):(\d+):\d+\)?$/gm)].flatMap(([, async, place, line]) => {
    const path = place!.startsWith('file:///') ? fileURLToPath(place!) : place!
    const isOurs = ['dist', 'src', 'suites'].some((folder) => path.startsWith(packagePath(folder, '/')))
    return isAbsolute(path) ? [{ path, line: Number(line), isAsync: Boolean(async), isOurs }] : []
  })
}

/** The innermost place in the user's own code that the error came through. */
export function placeOf(error: unknown): Pick<Finding, 'file' | 'line'> {
  const frame = framesOf(error).find(({ path, isOurs }) => !isOurs && !/[/\\]node_modules[/\\]/.test(path))
  return frame ? { file: slashPath(process.cwd(), frame.path), line: frame.line } : {}
}
