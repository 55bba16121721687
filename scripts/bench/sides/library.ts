// Calls the job that the command line names, with the options that follow it as JSON. Exits 1 unless it passes.

const library = await import('dsh-session-conformance')
const [job, options] = process.argv.slice(2) as ['gate', string]
const report = await library[job](JSON.parse(options))
if (report.results.some(({ status }) => status === 'failed')) process.exitCode = 1
