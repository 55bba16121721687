// Node's heavier modules, for the code that every job and thread loads as it starts. Importing one as an ES module
// runs each lazy getter in it, and for these three that compiles some 30 ms of Node that the job may never call.

/** `fs.promises` loads when it is first read. */
export const fs = process.getBuiltinModule('node:fs')

export const util = process.getBuiltinModule('node:util')

export function loadCrypto(): typeof import('node:crypto') {
  return process.getBuiltinModule('node:crypto')
}
