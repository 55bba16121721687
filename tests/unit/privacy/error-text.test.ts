import { describe, expect, it } from 'vitest'
import { isShownAs, safeErrorText } from '../../../src/base/privacy/error-text.ts'
import { isName } from '../../../src/base/privacy/names.ts'
import { shorten } from '../../../src/base/shorten.ts'

const TEXT = 'Should I tell my boss? The password is hunter2, or swordfish. PIN 4821. 我明天要辞职，别告诉张三'
const ROW = { type: 'acme/note', seq: 3, data: { callId: 'c1', colour: 1, text: TEXT, more: 'do not open the file' } }
const LOG = [{ id: 's1', cwd: '/home/someone/merger' }, ROW]

describe('the text of a foreign error', () => {
  it.each([
    [`cannot migrate ${JSON.stringify(ROW)}`, 'cannot migrate …'],
    [`cannot migrate ${JSON.stringify(ROW).slice(0, 90)}`, 'cannot migrate …'],
    [`invalid text: ${TEXT}`, /^invalid text: (Should )?…$/],
    ['invalid value hunter2', 'invalid value …'],
    ['invalid value swordfish', 'invalid value …'],
    ['invalid value "swordf"', 'invalid value "…"'],
    ["invalid value 'tell my boss' at seq 3", "invalid value '…' at seq 3"],
    ['tool/call hunter2 has no result', 'tool/call … has no result'],
    ['invalid value 4821', 'invalid value …'],
    ['invalid value 张三', 'invalid value …'],
    ['无法迁移我明天要辞职', '…'],
    ['invalid value \\u5f20\\u4e09', 'invalid value …'],
    [`invalid value ${Buffer.from(TEXT).toString('base64')}`, 'invalid value …'],
    ['cannot open /home/someone/merger', 'cannot open …'],
    ['insert failed\nDETAIL: swordfish', /^(insert failed)?…$/],
    [`Unexpected token 'S', "Should I t"... is not valid JSON`, /^Unexpected token '.', "…"... is not valid JSON$/],
  ])('leaves the log out of %j', (message, shown) => {
    for (const log of [LOG, undefined]) {
      const safe = safeErrorText(new Error(message), log)
      expect(safe).toEqual(typeof shown === 'string' ? shown : expect.stringMatching(shown))
      expect(isShownAs(message, safe)).toBe(true)
    }
  })

  it.each([
    'released v2 row 1207 has seq gap (expected 1207, got 1209)',
    'Session migration v2->v3 is missing',
    'assistant/message 412 sourceEventSeqs must be a non-empty array',
    'format v2 header origin must be "subagent"',
    'sourceEventSeqs range must be a [start, end] pair',
    'user/message 7 data.content[0] lacks required field type',
    'format v3 request/header at seq 2.header.tools[0] contains deferLoading',
    'SQLITE_BUSY: database is locked',
  ])('keeps %j', (message) => {
    expect([safeErrorText(message, LOG), safeErrorText(message)]).toEqual([message, message])
  })

  it.each([
    'format v3 contains unknown event type "acme/note" at seq 3',
    'tool/call c1 has unexpected field colour',
    "this fork doesn't like widgets",
    '无法迁移这个事件',
  ])('keeps %j once the log shows that it is no quotation', (message) => {
    expect(safeErrorText(message, LOG)).toBe(message)
    expect(safeErrorText(message)).toContain('…')
  })

  it('hides usual words that the log has in that order', () => {
    expect(safeErrorText('refused: do not open the file', LOG)).toBe('refused: …')
  })

  it('shows nothing of a thrown row', () => {
    expect(safeErrorText(ROW, LOG)).toBe('…')
  })

  it('is not taken for another message', () => {
    expect(isShownAs('cannot read x', 'cannot migrate …')).toBe(false)
    expect(isShownAs('a x c', 'a … b … c')).toBe(false)
    expect(isShownAs('ab', 'ab…b')).toBe(false)
    expect(isShownAs('ab', 'a')).toBe(false)
  })
})

describe('a name', () => {
  it.each([
    'session-log-deepseek/delivery-accepted',
    'plugin:@deepseek-ai/dsh-compaction-image-offload',
    'mcp__github__create_pull_request_review',
    'providerRetryAfterMs',
    'my-plugin/note',
    'dsh-memory/review.done',
    'session-0b9f6c1e-52d7-4a38-9c41-7e2f8a6d3b10',
    '{{session:1}}',
  ])('may be %s', (name) => expect(isName(name)).toBe(true))

  it.each([
    'two words',
    '我明天要辞职',
    'ShouldITellMyBoss',
    'shoulditellmybossnow',
    'quarterly_numbers_look_very_bad_again',
    '/etc/passwd',
    'clients/acme/plan.md',
    'clients/merger.docx',
    'C:/work',
    'someone@example.com',
    '10.1.2.3',
    ['sk', 'abc123'].join('-'),
    'a1b2'.repeat(8),
  ])('is never %s', (text) => expect(isName(text)).toBe(false))
})

it('shortens between characters', () => {
  expect([shorten('abc', 3), shorten('abcd', 3), shorten('ab😀', 3)]).toEqual(['abc', 'abc…', 'ab…'])
})
