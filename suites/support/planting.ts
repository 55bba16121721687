// Puts logs into a provider's storage from outside.

import { mkdirSync, utimesSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { StoredLog } from '../../src/contract/adapter.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { encodeLog, encodeText, plantLog } from '../../src/logs/bytes/encode.ts'
import { generationFileName, sessionDirectory } from '../../src/logs/bytes/layout.ts'
import { CWD, ID } from './released-logs.ts'
import { FIRST_WITH_GENERATIONS } from './samples.ts'

const LONG_AGO = new Date('2024-01-01')

/** Through DSH's layout if the adapter has `files`, else through its `plant` hook. */
export async function plant(context: CheckContext, { id, version, header, rows }: StoredLog): Promise<void> {
  const log = structuredClone({ id, version, header, rows })
  if (context.adapter.files) await plantFile(context, log)
  else await context.adapter.plant!(context.storage, log)
}

/** Returns the file's path. The file is backdated, so that a write within the same clock tick still shows. */
export async function plantFile({ root, compression, formatVersion }: CheckContext, log: StoredLog): Promise<string> {
  // A build that knows one file name can meet a newer header only there.
  const version = formatVersion < FIRST_WITH_GENERATIONS ? formatVersion : log.version
  const path = await plantLog(root, { ...log, version }, compression)
  utimesSync(path, LONG_AGO, LONG_AGO)
  return path
}

/** Replaces what is there, and returns the path. It is synchronous, so that a trap can call it. */
export function plantBytes(path: string, bytes: Buffer | string): string {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, bytes)
  return path
}

/** A log's file, with all its rows as one batch. */
export function bytesOf({ compression }: CheckContext, { header, rows }: StoredLog): Promise<Buffer> {
  return encodeLog(header, [rows], compression)
}

interface Place {
  id?: string
  cwd?: string
  version?: number
}

/** By default, the current generation of the sample session. */
export function logPath(context: CheckContext, place: Place = {}): string {
  const { version, ...address } = { id: ID, cwd: CWD, version: context.formatVersion, ...place }
  return join(sessionDirectory(context.root, address), generationFileName(version, context.compression))
}

/** A generation of any text. With Zstandard, each part is a complete frame. Returns the file's path. */
export async function plantText(context: CheckContext, text: string | string[], place?: Place): Promise<string> {
  const parts = await Promise.all([text].flat().map((part) => encodeText(part, context.compression)))
  return plantBytes(logPath(context, place), Buffer.concat(parts))
}
