// The thread that reads a stage as it grows. It answers with the digest of what it read, if that passed.

import { parentPort, workerData } from 'node:worker_threads'
import { fs } from '../../base/builtins.ts'
import { CHUNK_BYTES } from '../../logs/bytes/source.ts'
import { createPolicy } from '../../logs/open/policy.ts'
import { loadCatalog } from '../../project/catalogs.ts'
import { verifiedDigest } from '../../reference/provider/publish.ts'
import { type FollowerTask, WRITING } from './follower.ts'

const LOOK_EVERY_MS = 25

const { choice, limits, stage, header, progress } = workerData as FollowerTask

function* growingStage(): Generator<Buffer> {
  let descriptor: number | undefined
  let chunk = Buffer.allocUnsafe(CHUNK_BYTES)
  // Node closes the files of a thread that has ended.
  for (;;) {
    const state = Atomics.load(progress, 0)
    if (state === WRITING.failed) throw new Error('the stage was given up')
    if (descriptor === undefined && fs.existsSync(stage.path)) descriptor = fs.openSync(stage.path, 'r')
    const size = descriptor === undefined ? 0 : fs.readSync(descriptor, chunk)
    if (size > 0) {
      yield chunk.subarray(0, size)
      chunk = Buffer.allocUnsafe(CHUNK_BYTES)
    } else if (state === WRITING.finished) return
    else Atomics.wait(progress, 0, state, LOOK_EVERY_MS)
  }
}

const policy = createPolicy((await loadCatalog(choice)).module, limits)
parentPort!.postMessage(await verifiedDigest(policy, stage, header, growingStage()))
