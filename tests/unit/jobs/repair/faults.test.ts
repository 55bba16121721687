// `--write` and `--undo` under the harness's own faults. With DSH_EXHAUSTIVE set there are more stores and errors, reads
// and lookups fail too, and the counts are printed.

import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { Journal } from '../../../../src/harness/faults/crash/journal.ts'
import { crashStates, writeToDisk } from '../../../../src/harness/faults/crash/states.ts'
import { interpose, omitSyncsBelow } from '../../../../src/harness/faults/interpose.ts'
import { failing, failingMidway } from '../../../../src/harness/faults/traps.ts'
import { Watch } from '../../../../src/harness/faults/watch.ts'
import { encodeFrame } from '../../../../src/logs/bytes/zstd.ts'
import { scratch } from '../../../support/scratch.ts'
import { childLog } from '../../../support/stores.ts'
import { alarms, CACHE, framed, homeAt, outcomes, plain, putFile, S, turns, withBlankLine } from './homes.ts'

interpose()

const isExhaustive = Boolean(process.env.DSH_EXHAUSTIVE)
const CACHED = { [CACHE]: '{"old":1}', [CACHE.replace('s.json', 't.json')]: '{}' }
const HOMES = {
  'an older log': async () => ({ [`${S}/session.v3.jsonl`]: withBlankLine(turns(3, 1)), ...CACHED }),
  'a current log': async () => ({
    [`${S}/session.v3.jsonl`]: plain(turns(3, 0)),
    [`${S}/session.v4.jsonl`]: withBlankLine(turns(4, 1)),
    ...CACHED,
  }),
  'a copy to set aside': async () => ({
    [`${S}/session.v4.jsonl`]: plain(turns(4, 2)),
    'sessions/--moved--/s/session.v4.jsonl': plain(turns(4, 1, { cwd: '/moved' })),
  }),
  'an older log that grew': async () => ({
    [`${S}/session.v3.jsonl`]: plain(turns(3, 2)),
    [`${S}/session.v4.jsonl`]: plain(turns(4, 0)),
  }),
  ...(isExhaustive && {
    'a longer log in the other encoding': async () => ({
      [`${S}/session.v4.jsonl`]: withBlankLine(turns(4, 2)),
      [`${S}/session.v4.jsonl.zstd`]: await framed(turns(4, 1)),
    }),
    'a log in one frame': async () => ({ [`${S}/session.v4.jsonl.zstd`]: await encodeFrame(plain(turns(4, 1))) }),
    'a log under a newer name': async () => ({ [`${S}/session.v5.jsonl`]: plain(turns(4, 1)) }),
    'a parent and its child': async () => ({
      [`${S}/session.v3.jsonl`]: withBlankLine(turns(3, 1)),
      'sessions/--srv--/z/session.v3.jsonl': withBlankLine(childLog(3, 'z')),
    }),
  }),
}

describe.each(Object.entries(HOMES))('%s', (store, contentOf) => {
  describe.each(['write', 'undo'] as const)('%s', (command) => {
    async function prepare() {
      const top = scratch()
      omitSyncsBelow(top)
      const home = homeAt(join(top, 'home'))
      const plant = (files, encoding?) => {
        rmSync(home.home, { recursive: true, force: true })
        for (const [name, bytes] of Object.entries<any>(files)) putFile(home.path(name), Buffer.from(bytes, encoding))
      }
      plant(await contentOf())
      const isListed = async () => (await home.audit()).every(({ details }) => details.listed)
      const [before, listedBefore] = [home.files(), await isListed()]
      expect(outcomes(await home.write())).toContain('repaired')
      const after = home.files()
      const isRead = (name) => /\.jsonl(\.zstd)?$|s\.json$/.test(name)
      const read = (files) => Object.fromEntries(Object.entries(files).filter(([name]) => isRead(name)))
      const reset = () => plant(command === 'write' ? before : after, 'latin1')

      /** `isDone` when the run has reported success. */
      async function judge(what: string, isDone: boolean) {
        const left = home.files()
        const goal = command === 'write' ? after : before
        const logs = Object.keys(before).filter((name) => name !== CACHE)
        expect(Object.values(left), what).toEqual(expect.arrayContaining(logs.map((name) => before[name])))
        for (const name of Object.keys(read(left))) expect([before[name], after[name]], what).toContain(left[name])
        for (const name of Object.keys(read(before))) if (name in after) expect(Object.keys(left), what).toContain(name)
        const isRewritten = left[`${S}/session.v4.jsonl`] !== before[`${S}/session.v4.jsonl`]
        if (isRewritten) expect(left[CACHE], what).toBeUndefined()
        if (listedBefore || (isDone && command === 'write')) expect(await isListed(), what).toBe(true)
        if (isDone) expect(read(left), what).toEqual(read(goal))

        expect((await home[command]()).summary.failed, what).toBe(0)
        expect(read(home.files()), what).toEqual(read(goal))
        if (command === 'undo') return expect(home.files(), what).toEqual(before)
        expect(
          Object.keys(home.files()).filter((name) => name.endsWith('.tmp')),
          what,
        ).toEqual([])
        if (!isExhaustive) return
        expect(alarms(await home.audit()), what).toEqual([])
        await home.undo()
        expect(read(home.files()), what).toEqual(read(before))
      }
      reset()
      return { home, plant, reset, judge }
    }

    test('after an error at any step, the original exists, the store lists and a rerun finishes', async () => {
      const { home, reset, judge } = await prepare()
      const { steps } = await new Watch(home.home, []).during(home[command])
      const tried = [...steps.entries()].filter(([, step]) => isExhaustive || step.mutates || step.operation === 'sync')
      let [errors, failures] = [0, 0]
      for (const [index, { operation, path }] of tried) {
        const at = () =>
          (
            (seen = 0) =>
            () =>
              seen++ === index
          )()
        const traps = [failing(at(), 'EIO'), ...(operation === 'write' ? [failingMidway(at())] : [])]
        if (isExhaustive) traps.push(failing(at(), 'ENOSPC'), failing(at(), 'EACCES'))
        for (const trap of traps) {
          reset()
          const { outcome } = await new Watch(home.home, [trap]).during(home[command])
          const isDone = await outcome.then(
            (report) =>
              outcomes(report).includes(command === 'write' ? 'repaired' : 'undone') && !report.summary.failed,
            (error) => (expect(error.message, error.stack).toMatch(/EIO|ENOSPC|EACCES|SQLite/), false),
          )
          errors++
          if (!isDone) failures++
          await judge(`${trap.fault} at step ${index}, ${operation} ${path}`, isDone)
        }
      }
      if (isExhaustive) console.log(`${store}, ${command}: ${errors} errors at ${tried.length} steps`)
      expect(failures).toBeGreaterThan(5)
    })

    test('so it is after a kill at any step', async () => {
      const { home, plant, judge } = await prepare()
      const disks = new Map<string, object>()
      const look = () => void disks.set(JSON.stringify(home.files()), home.files())
      const { steps } = await new Watch(home.home, [
        { at: () => true, when: 'before', spring: look, always: true },
      ]).during(home[command])
      if (isExhaustive) console.log(`${store}, ${command}: kills at ${steps.length} steps leave ${disks.size} disks`)
      expect(disks.size).toBeGreaterThan(2)
      for (const [index, files] of [...disks.values()].entries()) {
        plant(files, 'latin1')
        await judge(`disk ${index}`, false)
      }
    })

    test('so it is after a power cut at any moment', async () => {
      const { home, judge } = await prepare()
      const journal = new Journal(home.home, false)
      await (
        await new Watch(home.home, journal.traps).during(home[command])
      ).outcome
      journal.promised = true
      journal.close()
      const states = crashStates(journal.moments, () => 'ends-and-middle')
      if (isExhaustive) console.log(`${store}, ${command}: ${states.length} crash states`)
      expect(states.length).toBeGreaterThan(2)
      for (const { disk, moment, losses } of states) {
        rmSync(home.home, { recursive: true })
        writeToDisk(disk, home.home)
        await judge(`after ${moment.stepCount} steps, without ${losses.join(', ')}`, moment.promised)
      }
    })
  })
})
