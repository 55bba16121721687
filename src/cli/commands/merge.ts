import { defineCommand } from '../command.ts'
import { addBaselineOptions, type CommonOptions } from '../options.ts'

export default defineCommand<[paths: string[]], Pick<CommonOptions, 'baseline'>>({
  name: 'merge',
  summary: 'Join the reports of a split run, or show a saved report',
  example: 'report.json --out report.html',
  selects: false,
  declare: (command) => addBaselineOptions(command).argument('<reports...>', 'JSON reports, or folders of them'),
  async run({ args: [paths], options }) {
    const { readReports } = await import('../../report/read-reports.ts')
    const { mergeReports } = await import('../../report/merge.ts')
    const { withoutBaseline } = await import('../../report/baseline/apply.ts')
    const merged = mergeReports(await readReports(paths))
    return options.baseline === undefined ? merged : withoutBaseline(merged)
  },
})
