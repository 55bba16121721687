import { defineConfig } from 'tsdown'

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
})
