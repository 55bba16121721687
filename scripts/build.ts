// Bundles the code into dist. tsdown's own command does the same, but under a banner and a warning about Node 20.

import { build } from 'tsdown'

await build({ logLevel: 'warn' })
