// The provider processes of one check. One that comes through unharmed serves the check's next storage as well.

import { builtEntry } from '../../base/own-package.ts'
import type { SessionHandle } from '../../contract/api.ts'
import type { CheckContext, ProviderProcess } from '../context.ts'
import { mountRemote, remoteLiveSession } from '../remote/client.ts'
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
      async live(id) {
        const session = await track('live', () => remoteLiveSession(mounted, id))
        return {
          announce: (event) => track('announce()', () => session.announce(event)),
          flush: () => track('flush()', () => session.flush()),
          dispose: () => track('dispose()', () => session.dispose()),
        }
      },
      async end() {
        await track('dispose()', () => mounted.dispose())
        await track('exit', () => connection.leave())
      },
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

  async killAll(): Promise<void> {
    await Promise.all(this.started.map((connection) => connection.kill()))
  }

  private start(): Connection {
    const entry = builtEntry('src/harness/execution/provider.entry')
    const args = [entry, JSON.stringify(this.source)]
    const connection = new Connection({ command: process.execPath, args })
    this.started.push(connection)
    return connection
  }
}
