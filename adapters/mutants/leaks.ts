// Mutants that leave something behind at their disposal.

import { once } from 'node:events'
import { open } from 'node:fs/promises'
import { type AddressInfo, connect, createServer } from 'node:net'
import { join } from 'node:path'
import type { Mutant } from './mutant.ts'
import { aroundOpen, beforeOpen } from './parts/calls.ts'
import { type Alteration, mutant } from './reference.ts'

let listening: Promise<number> | undefined

/** Nothing here keeps the process of the mutants alive. */
async function startServer(): Promise<number> {
  const server = createServer((client) => client.unref().on('error', () => {})).unref()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return (server.address() as AddressInfo).port
}

function neverEndsItsConnection(): Alteration {
  let connecting: Promise<unknown> | undefined
  const dial = async () => once(connect(await (listening ??= startServer()), '127.0.0.1').unref(), 'connect')
  return beforeOpen(() => (connecting ??= dial()))
}

const keepsFileOfRefusedOpen = aroundOpen(async (opening) => {
  const index = await open(join(opening.site.scratchDir, 'index'), 'a')
  const handle = await opening.open()
  await index.close()
  return handle
})

function neverClearsItsInterval(): Alteration {
  setInterval(() => {}, 60_000).unref()
  return {}
}

function setsItsTimerForever(): Alteration {
  const tick = (): void => void setTimeout(tick, 200).unref()
  tick()
  return {}
}

export const leakMutants: Mutant[] = [
  mutant('leaks-a-connection', 'MNT-7', neverEndsItsConnection),
  mutant('leaks-a-file-when-an-open-fails', 'MNT-7', keepsFileOfRefusedOpen),
  mutant('leaks-an-interval', 'MNT-7', neverClearsItsInterval),
  mutant('leaks-a-chain-of-timers', 'MNT-7', setsItsTimerForever),
]
