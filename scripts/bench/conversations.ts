// Seeded conversations shaped like real ones: mostly small stream chunks, some large tool results, two languages.

import fc from 'fast-check'
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus'
import type { Step, Story, ToolCall, Turn } from '../../src/generators/story.ts'
import { writeStory } from '../../src/generators/write-story.ts'
import { toLines } from '../../src/logs/bytes/encode.ts'

const ENGLISH = 'the a of to and is in that file test value error return function should because first then'.split(' ')
const CHINESE = '我们 需要 检查 文件 这个 函数 返回 错误 因为 然后 测试 可以 已经 修改 , 。'.split(' ')

export class Conversations {
  private readonly random: fc.Random

  constructor(seed: number) {
    this.random = new fc.Random(xoroshiro128plus(seed))
  }

  /** A story whose log in this format has about this many bytes, and at least one turn. */
  story(id: string, bytes: number, version: number): Story {
    const story: Story = { id, createdAt: 1_767_225_600_000, cwd: `/srv/project-${this.between(1, 12)}`, scenes: [] }
    for (let size = 0; size < bytes;) {
      const turn = this.turn(Math.min(1, bytes / 200_000))
      size += Buffer.byteLength(toLines(writeStory({ ...story, scenes: [turn] }, version).rows))
      story.scenes.push(turn)
    }
    return story
  }

  between(min: number, max: number): number {
    return this.random.nextInt(min, Math.max(min, Math.round(max)))
  }

  /** `scale`, up to 1, shortens the turns of a small log. */
  private turn(scale: number): Turn {
    const language = this.between(0, 2) === 0 ? CHINESE : ENGLISH
    const words = (most: number): string[] =>
      Array.from({ length: this.between(1, most * scale) }, () => {
        const word = language[this.between(0, language.length - 1)]!
        return language === ENGLISH ? ` ${word}` : word
      })
    const call = (): ToolCall => ({
      name: 'read',
      args: ['{"query":"', ...words(40), '"}'],
      output: Array.from({ length: this.between(0, 19) === 0 ? 600 : 15 }, () => words(24).join('')).join('\n'),
      outcome: 'ok',
    })
    const step = (calls: number): Step => ({
      system: 'You are a careful programmer.',
      failures: this.between(0, 49) === 0 ? [words(20)] : [],
      reasoning: words(600),
      text: words(calls > 0 ? 60 : 500),
      calls: Array.from({ length: calls }, call),
      packing: 'mixed',
    })
    const working = Array.from({ length: this.between(0, 1 + 5 * scale) }, () => step(this.between(1, 2)))
    return { kind: 'turn', prompt: words(60).join(''), steps: [...working, step(0)], end: 'completed' }
  }
}
