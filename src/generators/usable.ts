// Takes out of a story what DSH stores but may not go on with: no cwd, half a character, arguments that are no JSON.

import type { Scene, Step, Story } from './story.ts'

export function usable(drawn: Story): Story {
  const story = JSON.parse(JSON.stringify(drawn), (_key, value) =>
    typeof value === 'string' ? value.toWellFormed() : value,
  ) as Story
  return {
    cwd: '/srv/work',
    ...story,
    scenes: story.scenes.map(usableScene),
    ...(story.inherited && { inherited: story.inherited.map(usableScene) }),
  }
}

function usableScene(scene: Scene): Scene {
  if (scene.kind === 'compaction') return { ...scene, summary: scene.summary || 'Summary' }
  if (scene.kind !== 'turn') return scene
  return { ...scene, steps: scene.steps.map((step, index) => usableStep(step, scene.steps[index - 1])) }
}

/** Within a turn, a change of prompt or tools needs the result of a call before it. */
function usableStep(step: Step, previous: Step | undefined): Step {
  const mayChange = !previous || (previous.calls.length > 0 && !previous.interrupted)
  const calls = step.calls.map((call) => ({ ...call, args: ['{"q":', JSON.stringify(call.args.join('')), '}'] }))
  return { ...step, calls, system: mayChange ? step.system : undefined }
}
