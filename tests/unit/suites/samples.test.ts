import { describe, expect, test } from 'vitest'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import { oldLog } from '../../../suites/support/history.ts'
import { samplesFor } from '../../../suites/support/samples.ts'
import { conversation, emptyTurns, foreignEvent, fork, question, summary } from '../../../suites/support/stories.ts'

/** As strictly as DSH checks a successor before it publishes. */
function restore(target, { header, rows }) {
  const catalog = referenceCatalog(target).createSessionFormatCatalogWithChildren([])
  const restore = catalog.createRestore(structuredClone(header), { recovery: 'strict', validation: 'current' })
  for (const row of structuredClone(rows)) restore.decodeRow(row)
  return restore.finish()
}

describe.each([1, 2, 3, 4])('at v%i', (formatVersion) => {
  const stories = Object.entries({ conversation, fork, question, summary, empty: emptyTurns(0) })

  test.each(stories)('the current %s restores to what the sample promises', async (_, story) => {
    const log = (await samplesFor({ formatVersion } as any)).currentLog(story)

    expect(restore(formatVersion, log)).toEqual(log.restored)
  })

  test.each(stories)('the %s migrates from every older format', (name, story) => {
    for (let version = 0; version < formatVersion; version++) {
      const { header, inheritedEventCount } = restore(formatVersion, oldLog(version, story))

      expect([header.isSeeded, inheritedEventCount > 0]).toEqual([name === 'fork', name === 'fork'])
    }
  })

  test('further turns continue a conversation', async () => {
    const { currentLog, logOf, messagesAfter, turnAfter } = await samplesFor({ formatVersion } as any)
    const events = [...currentLog(conversation).restored.events]
    events.push(...messagesAfter(events, 'one', 'two'))
    events.push(...turnAfter(events, foreignEvent({})))

    expect(restore(formatVersion, logOf(events)).events).toEqual(events)
  })
})

test('old conversations have packed rows, so that a provider must decode them', () => {
  expect(oldLog(0, conversation).rows.map(({ type }) => type)).toContain('text-chunks')
})
