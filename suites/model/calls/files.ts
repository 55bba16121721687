// The commands that do to a log in DSH's layout what a crash or a backup tool does, while nobody writes to it.

import { appendFileSync, copyFileSync, renameSync } from 'node:fs'
import { encodeText, toLines } from '../../../src/logs/bytes/encode.ts'
import { show } from '../../support/difference.ts'
import { rejectionOf } from '../../support/expect.ts'
import { logPath } from '../../support/planting.ts'
import type { Action, Cue } from '../world.ts'

export const tear: Action = (cue) =>
  whileUnused(cue, 'gets a torn tail', async (path) => {
    const { world, session } = cue
    const line = toLines([world.narrator.note('torn '.repeat(30), session.log.length)])
    appendFileSync(path, (await encodeText(line, world.context.compression)).subarray(0, 40))
    session.isTorn = true
  })

export const replaceFile: Action = (cue) =>
  whileUnused(cue, 'is replaced by a copy of itself', (path) => {
    copyFileSync(path, `${path}.copy`)
    renameSync(`${path}.copy`, path)
  })

async function whileUnused({ world, session }: Cue, what: string, change: (path: string) => unknown): Promise<void> {
  const isUnused = !session.writer && !session.isUnsettled && !world.isRacing && !world.outage
  if (
    !world.context.adapter.files ||
    !isUnused ||
    session.durable === undefined ||
    session.isHistorical ||
    session.isTorn
  )
    return
  for (const { real } of session.handles.splice(0)) await rejectionOf(real.close())
  session.revisions.clear()
  world.say(`the log of ${show(session.id)} ${what}`)
  const path = logPath(world.context, session.header)
  await change(path)
  world.disk.syncs.trust(path)
}
