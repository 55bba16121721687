// A second process with the adapter in it, driven over the same protocol as `--exec`.

import { type StepAddress, stepAt } from '../faults/address.ts'
import { interpose, setInterceptor } from '../faults/interpose.ts'
import type { Trap } from '../faults/traps.ts'
import { Watch } from '../faults/watch.ts'
import { loadAdapter } from '../load.ts'
import { launchedGroups } from '../remote/launch.ts'
import { serve } from '../remote/server.ts'
import type { AdapterSource } from '../source.ts'

const source = JSON.parse(process.argv[2]!) as AdapterSource

interpose()
await serve(loadAdapter(source, process.cwd()), {
  processGroups: () => [process.pid, ...launchedGroups],
  dieAt({ root, address, when }: { root: string; address: StepAddress; when: Trap['when'] }) {
    const trap = { at: stepAt(root, address), when, spring: () => process.kill(process.pid, 'SIGKILL') }
    setInterceptor(new Watch(root, [trap]))
  },
})
