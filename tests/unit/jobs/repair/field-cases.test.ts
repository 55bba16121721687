import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { repository } from '../../../support/cli.ts'
import { alarms, createHome, outcomes, repairedIds } from './homes.ts'

const cases = ['field-cases', 'field-cases-v4'].flatMap((set) => {
  const folder = join(repository, 'tests/fixtures', set)
  const names = readdirSync(folder).filter((name) => name !== 'README.md')
  return names.map((name) => {
    const { repair, opens } = JSON.parse(readFileSync(join(folder, name, 'case.json'), 'utf8'))
    const isExcepted = ['future-generation', 'duplicate-session-id'].includes(name)
    const byVerdict = name === 'stale-successor' || (!opens && !isExcepted) ? 'automatic' : 'none'
    const isOld = set === 'field-cases' && !name.startsWith('v4-')
    return { name, folder: join(folder, name), repair: isOld ? byVerdict : repair }
  })
})

function copyOf(folder: string) {
  const home = createHome({})
  cpSync(folder, home.root, { recursive: true })
  return home
}

test.each(cases.filter(({ repair }) => repair === 'automatic'))(
  '$name comes back, and goes back',
  async ({ folder }) => {
    const home = copyOf(folder)
    const [before, marked] = [home.files(), await home.marked()]

    const report = await home.write()

    expect([alarms(report.results), repairedIds(report)]).toEqual([[], marked])
    expect(outcomes(report)).toContain('repaired')
    expect(alarms(await home.audit())).toEqual([])
    expect([...new Set(outcomes(await home.write()))]).toEqual(['sound'])
    await home.undo()
    expect(home.files()).toEqual(before)
  },
)

test.each(cases.filter(({ repair }) => repair && repair !== 'automatic'))(
  '$name is unchanged',
  async ({ folder, repair }) => {
    const home = copyOf(folder)
    const before = home.files()

    const report = await home.write()

    expect([home.files(), await home.marked()]).toEqual([before, []])
    if (repair === 'ask') {
      const { findings } = report.results.find(({ details }) => details.needsDecision)
      expect(findings[0].hint).toMatch(/leaves that to you|only you can choose/)
    }
    if (repair === 'not-needed') expect(outcomes(report)).toEqual(['sound'])
  },
)
