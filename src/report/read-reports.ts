// Reads reports that earlier runs wrote, checking them against the published schema.

import { statSync } from 'node:fs'
import { join } from 'node:path'
import { glob, isDynamicPattern } from 'tinyglobby'
import { z } from 'zod'
import published from '../../reports/report.schema.json' with { type: 'json' }
import { CannotRunError } from '../base/job.ts'
import { readJson, validated } from './input.ts'
import type { NamedReport } from './merge.ts'
import type { Report } from './model.ts'

const reportSchema = z.fromJSONSchema(published as Parameters<typeof z.fromJSONSchema>[0])

/** Each path is a file, a folder with `.json` files at any depth, or a glob that the shell left alone. */
export async function readReports(paths: readonly string[]): Promise<NamedReport[]> {
  const reports: NamedReport[] = []
  for (const name of (await Promise.all(paths.map(filesAt))).flat()) {
    const value = await readJson(name, 'report')
    validated(reportSchema, value, `The report ${name}`)
    // The value as read, whose members are still in their order.
    reports.push({ name, report: value as Report })
  }
  return reports
}

async function filesAt(path: string): Promise<string[]> {
  const stats = statSync(path, { throwIfNoEntry: false })
  const pattern = path.replaceAll('\\', '/')
  if (stats ? !stats.isDirectory() : !isDynamicPattern(pattern)) return [path]
  const files = stats ? (await glob('**/*.json', { cwd: path })).map((file) => join(path, file)) : await glob(pattern)
  if (files.length === 0) throw new CannotRunError(`There is no report in ${path}.`)
  return files.toSorted()
}
