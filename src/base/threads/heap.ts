// The heap of a thread that reads long logs.

/** Node 24 lets garbage alone take 128 MB and more in a thread that allocates fast. This costs no speed. */
export const SMALL_HEAP = { maxYoungGenerationSizeMb: 24 }
