// Checks the three versions of a checkout against each other: the writer's, the finalized one and the released one.

import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { WRITER_FILE } from '../../project/checkout.ts'
import type { Finding } from '../../report/model.ts'
import { collectFindings, notApplicable, type ReleaseCheck, Unusable } from './check.ts'
import type { Checkout } from './checkout.ts'
import { problem } from './codes.ts'
import { type Fence, readFence } from './fenced-record.ts'
import { headerVersion } from './schema/inventory.ts'
import { CHECKPOINTS, type Schemas } from './schema/schemas.ts'

const PAGE = 'docs/session-format-status.md'
const TRANSLATION = 'docs/session-format-status.zh.md'
const RUNS = String.raw`[A-Za-z\d]+(?:[.-][A-Za-z\d]+)*`
const TAG = new RegExp(String.raw`^dsh-v\d+\.\d+\.\d+(?:-${RUNS})?(?:\+${RUNS})?$`)

const version = z.int().nonnegative()
const RELEASE = {
  name: 'session-format-release',
  schema: z.strictObject({
    latestReleasedVersion: version,
    evidenceTag: z.string().regex(TAG, 'expected a dsh-v version tag'),
  }),
  code: 'status-record-invalid',
} as const
const FINALIZATION = {
  name: 'session-format-finalization',
  schema: z.strictObject({ latestFinalizedVersion: version }),
  code: 'status-record-invalid',
} as const

export function versionChecks(checkout: Checkout, schemas: Schemas): ReleaseCheck[] {
  return [
    {
      id: 'versions/writer',
      title: "the writer's version can be read from the source",
      async run(details) {
        details.version = await checkout.writer()
        return []
      },
    },
    {
      id: 'versions/released',
      title: 'the release record is sound, has its evidence, and is not above the writer',
      async run(details) {
        if (!checkout.has(PAGE) && !checkout.has(TRANSLATION)) await checkout.lacks(PAGE)
        const page = await checkout.text(PAGE)
        const record = readFence(RELEASE, page, PAGE)
        if (!record) return [problem('status-record-invalid', `there must be exactly one ${RELEASE.name} record`, PAGE)]
        const { latestReleasedVersion: released, evidenceTag } = record.value
        details.version = released
        return collectFindings(
          async () => aboveWriter('released', released, await checkout.writer(), record.line),
          () =>
            hasEvidence(page, evidenceTag)
              ? []
              : [problem('release-evidence-missing', `nothing ties ${evidenceTag} to the writer's source`, PAGE)],
          () => translationFaults(checkout, RELEASE, record.value),
        )
      },
    },
    {
      id: 'versions/finalized',
      title: 'the finalized version has its checkpoint, and is not above the writer',
      async run(details) {
        const finalized = await finalizedVersion(checkout)
        details.version = finalized
        return collectFindings(
          () => translationFaults(checkout, FINALIZATION, { latestFinalizedVersion: finalized }),
          () => checkpointFaults(checkout, finalized),
          async () => {
            const described = schemas.hasInventory ? headerVersion(await schemas.current()) : undefined
            return aboveWriter('finalized', finalized, described ?? (await checkout.writer()))
          },
        )
      },
    },
  ]
}

/** Ends the check as not applicable if the checkout shows no sign of finalization. */
export async function finalizedVersion(checkout: Checkout): Promise<number> {
  const record = await recordOn(checkout, FINALIZATION, PAGE)
  if (record) return record.latestFinalizedVersion
  const hasSigns = checkpointsOf(checkout).length > 0 || (await recordOn(checkout, FINALIZATION, TRANSLATION))
  if (!hasSigns) notApplicable('the checkout has finalized no version')
  throw new Unusable(
    problem(
      'status-record-invalid',
      `the ${FINALIZATION.name} record is missing, though there is a checkpoint or a translated record`,
      PAGE,
    ),
  )
}

function aboveWriter(as: 'released' | 'finalized', version: number, writer: number, line?: number): Finding[] {
  const code = as === 'released' ? 'released-above-writer' : 'finalized-version-order'
  const message = `v${version} is recorded as ${as}, but the writer is v${writer}`
  return version > writer ? [problem(code, message, PAGE, line)] : []
}

async function recordOn<Value>(checkout: Checkout, fence: Fence<Value>, page: string): Promise<Value | undefined> {
  return checkout.has(page) ? readFence(fence, await checkout.text(page), page)?.value : undefined
}

async function translationFaults<Value>(checkout: Checkout, fence: Fence<Value>, original: Value): Promise<Finding[]> {
  const translated = await recordOn(checkout, fence, TRANSLATION)
  if (isDeepStrictEqual(translated, original)) return []
  return [
    problem(
      'status-records-differ',
      `the ${fence.name} record ${translated ? 'differs from' : 'is missing here, but is in'} ${PAGE}`,
      TRANSLATION,
    ),
  ]
}

/** DSH has asked for each of the two forms at some time. */
function hasEvidence(page: string, tag: string): boolean {
  if (page.split('\n').some((line) => line.includes(`\`${tag}\``) && line.includes(`\`${WRITER_FILE}\``))) return true
  const links: string[] = page.match(/https:\/\/github\.com\/[^\s)>#]+/g) ?? []
  return [`/releases/tag/${tag}`, `/blob/${tag}/${WRITER_FILE}`].every((end) =>
    links.some((link) => link.endsWith(end)),
  )
}

function checkpointsOf(checkout: Checkout): string[] {
  return checkout.list(CHECKPOINTS).filter((name) => name.endsWith('.json'))
}

function checkpointFaults(checkout: Checkout, finalized: number): Finding[] {
  const names = checkpointsOf(checkout)
  const isExpected = (name: string) => Number(/^v(0|[1-9]\d*)\.json$/.exec(name)?.[1]) <= finalized
  const own = `v${finalized}.json`
  return [
    ...(names.includes(own)
      ? []
      : [problem('checkpoint-missing', `v${finalized} is finalized, but has no checkpoint`, `${CHECKPOINTS}/${own}`)]),
    ...names
      .filter((name) => !isExpected(name))
      .map((name) =>
        problem(
          'checkpoint-unexpected',
          `${name} is not the checkpoint of a version up to v${finalized}`,
          `${CHECKPOINTS}/${name}`,
        ),
      ),
  ]
}
