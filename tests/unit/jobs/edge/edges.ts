// The starter's identity edge, and ways to break it.

import { checkEdge } from '../../../../src/jobs/edge/check.ts'
import * as identity from '../../../../src/jobs/init/edge/template/src/index.ts'

export const sound: any = { ...identity }

export const withMigration = (changes, edge = sound) => ({ ...edge, migration: { ...edge.migration, ...changes } })
export const withCodec = (changes, edge = sound) => ({ ...edge, targetCodec: { ...edge.targetCodec, ...changes } })

/** `change` gets the sound stage and its input, and gives the members to replace. */
export function withStage(change, edge = sound) {
  return withMigration(
    {
      createStage(input) {
        const inner = edge.migration.createStage(input)
        const stage = {
          ...inner,
          transformRun(run, context) {
            for (const event of run.expand()) stage.transformEvent(event, context)
          },
          ...change(inner, input),
        }
        return stage
      },
    },
    edge,
  )
}

/** `create` gives, for each stage, the function from an event to what is emitted in its place. */
export const emitting = (create, edge = sound) =>
  withStage((inner) => {
    const rewrite = create()
    return {
      transformEvent: (event, context) =>
        inner.transformEvent(event, {
          emitEvent: (each) => [rewrite(each)].flat().forEach((out) => context.emitEvent(out)),
        }),
    }
  }, edge)

export const mapping = (rewrite, edge = sound) => emitting(() => rewrite, edge)

/** Changes the payload of every `plan/mode`, which no rule reads. */
export const changingPlanMode = (members, edge = sound) =>
  mapping(
    (event) => (event.type === 'plan/mode' ? { ...event, data: { ...event.data, ...members(event) } } : event),
    edge,
  )

/** The stage that most forks wrote: it passes events on, follows the seed marker, and checks nothing. */
export const trusting = withMigration({
  createStage() {
    let cut = 0
    return {
      transformEvent(event, context) {
        if (event.type === 'session/end-seed' && event.data.inherited) cut = event.seq
        context.emitEvent(event)
      },
      transformRun: (run, context) => context.emitRun(run),
      finish: () => cut,
    }
  },
})

export async function resultOf(module, law, settings = {}) {
  const { results } = await checkEdge({ edge: { module, ...settings }, target: 4, only: [law] })
  return results.find(({ id }) => id === law)!
}

export const codesIn = ({ findings }, severity = 'error') =>
  findings.filter((finding) => finding.severity === severity).map(({ code }) => code)
