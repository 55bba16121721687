// The provider processes of one check. One that comes through unharmed serves the check's next storage as well.

import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { builtEntry } from '../../base/own-package.ts'
import type { Adapter, LiveSession } from '../../contract/adapter.ts'
import type { SessionHandle } from '../../contract/api.ts'
import type { CheckContext, ProviderProcess, TracedProcess } from '../context.ts'
import type { TraceOptions } from '../faults/trace/strace.ts'
import { Tracee } from '../faults/trace/tracee.ts'
import { mountRemote, type PortMount, type RemoteInstance, remoteLiveSession } from '../remote/client.ts'
import { Connection } from '../remote/connection.ts'
import type { AdapterSource } from '../source.ts'
import { type CallTracker, type Track, trackedService } from './calls.ts'

export class ProviderProcesses {
  private readonly source: AdapterSource
  private readonly calls: CallTracker
  private readonly started: Connection[] = []
  private readonly idle: Connection[] = []

  constructor(source: AdapterSource, calls: CallTracker) {
    this.source = source
    this.calls = calls
  }

  async mount({ storage, root, defer }: Pick<CheckContext, 'storage' | 'root' | 'defer'>): Promise<ProviderProcess> {
    const connection = this.idle.pop() ?? this.start()
    let deathExpected = false
    const track: Track = (call, act) => this.calls.track(`${call} in another process`, act, () => deathExpected)
    const mounted = await track('mount', () => mountRemote(connection, storage))
    const unclosed = new Set<SessionHandle>()
    defer(async () => {
      if (deathExpected || !connection.usable) return connection.kill()
      await Promise.allSettled([...unclosed].map((handle) => handle.close()))
      await mounted.dispose()
      this.idle.push(connection)
    })
    return {
      ...trackedService(mounted.persistence, track, unclosed),
      live: (id) => trackedLiveSession(mounted, id, track),
      async end() {
        await track('dispose()', () => mounted.dispose())
        await track('exit', () => connection.leave())
      },
      processGroups: () => connection.request('processGroups', {}) as Promise<number[]>,
      kill() {
        deathExpected = true
        return connection.kill()
      },
      async dieAt(address, when) {
        await connection.request('dieAt', { root, address, when })
        deathExpected = true
      },
    }
  }

  /** A port is traced by itself. Any other provider is traced with the process that loads its adapter. */
  async trace(
    adapter: Adapter,
    { storage, directory, defer }: Pick<CheckContext, 'storage' | 'defer'> & { directory: string },
    options?: TraceOptions,
  ): Promise<TracedProcess> {
    const { port } = Reflect.get(adapter, 'mount') as Partial<PortMount>
    const tracee = new Tracee(port?.command ?? this.command(), join(directory, `${randomUUID()}.trace`), options)
    const kill = () => tracee.kill()
    defer(kill)
    const track: Track = (call, act) => this.calls.track(`${call} under strace`, act, () => true)
    const mounted = await track('mount', () => (port?.mountOn ?? mountRemote)(tracee.connection, storage))
    return {
      ...trackedService(mounted.persistence, track, new Set()),
      tracee,
      kill,
      live: (id) => trackedLiveSession(mounted, id, track),
      dispose: () => track('dispose()', () => mounted.dispose()),
    }
  }

  async killAll(): Promise<void> {
    await Promise.all(this.started.map((connection) => connection.kill()))
  }

  private start(): Connection {
    const connection = new Connection(this.command())
    this.started.push(connection)
    return connection
  }

  private command() {
    const entry = builtEntry('src/harness/execution/provider.entry')
    return { command: process.execPath, args: [entry, JSON.stringify(this.source)] }
  }
}

async function trackedLiveSession(mounted: RemoteInstance, id: string, track: Track): Promise<LiveSession> {
  const session = await track('live', () => remoteLiveSession(mounted, id))
  return {
    announce: (event) => track('announce()', () => session.announce(event)),
    flush: () => track('flush()', () => session.flush()),
    dispose: () => track('dispose()', () => session.dispose()),
  }
}
