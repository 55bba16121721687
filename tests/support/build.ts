import { build } from 'tsdown'

// Child processes, workers and the CLI run built code, so it must match the sources under test.
export default async function setup() {
  await build({ logLevel: 'warn' })
}
