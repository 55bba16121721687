// The peer of `gate`: DSH's kernel and edges in a plain loop that reads, parses and restores.

import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Catalog } from '../../../src/formats/kernel/catalog-api.ts'

interface Row {
  type: string
  data: { dt?: unknown[] }
  [envelope: string]: unknown
}

const [catalogFile, root] = process.argv.slice(2) as [string, string]
const { sessionFormatCatalog } = (await import(pathToFileURL(catalogFile).href)) as { sessionFormatCatalog: Catalog }

async function textOf(path: string): Promise<string> {
  if (!path.endsWith('.zstd')) return readFileSync(path, 'utf8')
  const { decompress } = await import('@mongodb-js/zstd')
  return (await decompress(readFileSync(path))).toString()
}

function restoredEvents(text: string): number {
  const lines = text.split('\n')
  const restore = sessionFormatCatalog.createRestore(JSON.parse(lines[0]!), {
    recovery: 'strict',
    validation: 'current',
  })
  for (let [index, seq] = [1, 0]; index < lines.length - 1; index++) {
    const row = JSON.parse(lines[index]!) as Row
    if (row.seq === undefined && row.seq0 === undefined) {
      const { dt } = row.data
      row[dt ? 'seq0' : 'seq'] = seq
      row[dt ? 'time0' : 'time'] = 0
      seq += 1 + (dt?.length ?? 0)
    }
    restore.decodeRow(row)
  }
  return restore.finish().events.length
}

function logsBelow(directory: string): string[] {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? logsBelow(join(directory, entry.name)) : join(directory, entry.name),
  )
}

const logs = logsBelow(root)
let events = 0
for (const path of logs) events += restoredEvents(await textOf(path))
console.log(JSON.stringify({ logs: logs.length, events }))
