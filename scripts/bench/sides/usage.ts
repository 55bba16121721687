// Preloaded into each measured process. Worker threads share the process, so they are counted.

import { readFileSync, writeSync } from 'node:fs'
import { isMainThread } from 'node:worker_threads'

function usage(): NodeJS.ResourceUsage {
  const reported = process.resourceUsage()
  if (process.platform !== 'linux') return reported
  // There `maxRSS` starts at the size of the parent, which is large once it has generated an input.
  return { ...reported, maxRSS: Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))![1]) }
}

if (isMainThread) process.on('exit', () => writeSync(3, JSON.stringify(usage())))
