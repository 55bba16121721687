import { relative, sep } from 'node:path'
import { defineConfig } from 'tsdown'

/** Tests a module by its path from here, so that the folders above the checkout never match. */
function matching(...patterns: RegExp[]): (id: string) => boolean {
  return (id) => patterns.some((pattern) => pattern.test(relative('.', id).replaceAll(sep, '/')))
}

const isCore = matching(
  /^src\/(base|formats|logs\/bytes|project)\/(?!interruptible|job|target\.|threads|going-on|config|edge-package|source-text)/,
  /^src\/(base\/threads\/(?!serve)\w+|project\/threads\/supervised)\.ts$/,
  /^src\/report\/(findings|input|model|outcome|results|save|selection|reporters\/text)\.ts$/,
)
const isMutant = matching(/^adapters\/mutants\//)

export default defineConfig({
  // Output mirrors these paths, so `#built/<path>` names an entry from source and from dist alike.
  entry: [
    'src/index.ts',
    'src/cli/main.ts',
    'src/generators/index.ts',
    'src/bindings/{vitest,node-test}.ts',
    'adapters/index.ts',
    '{src,suites,adapters}/**/*.entry.ts',
  ],
  root: '.',
  platform: 'node',
  target: 'node20.19',
  fixedExtension: false,
  dts: false,
  logLevel: 'warn',
  // Importing a library that is not a runtime dependency fails the build. Only the mutants use `tmp-promise`.
  deps: { onlyBundle: [], neverBundle: ['tmp-promise'] },
  // The core chunk takes in a few modules that are also imported lazily.
  checks: { ineffectiveDynamicImport: false, pluginTimings: false },
  outputOptions: {
    // The mutants test the suites. The package leaves their folder out.
    chunkFileNames: ({ moduleIds }) => `${moduleIds.some(isMutant) ? 'adapters/mutants/' : ''}[name]-[hash].js`,
    // Node pays for each file that it loads, so what nearly every job needs is one chunk, which `--help` stays out of.
    codeSplitting: {
      groups: [
        { name: 'job', test: matching(/^src\/base\/(job|target)\.ts$/) },
        { name: 'core', test: isCore },
        { name: 'gate', test: matching(/^src\/jobs\/gate\/(?!through|fixtures\/write|.*entry)/) },
        { name: 'open', test: matching(/^src\/logs\/open\/(?!examine)/) },
        { name: 'audit', test: matching(/^src\/(jobs\/audit\/(?!.*entry)|logs\/open|formats\/going-on)/) },
      ],
    },
  },
})
