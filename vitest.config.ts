import { defineConfig, type TestProjectConfiguration } from 'vitest/config'

// Extra certificates triple the time that Node takes to start. Only the tests that install packages get them back.
const env = { NODE_EXTRA_CA_CERTS: '', REGISTRY_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS ?? '' }

function project(name: string, timeout: number): TestProjectConfiguration {
  const include = [`tests/${name}/**/*.test.ts`]
  const server = { deps: { external: [/\/dist\//] } }
  return { test: { name, include, server, env, testTimeout: timeout, hookTimeout: timeout } }
}

export default defineConfig({
  test: {
    globalSetup: 'tests/support/build.ts',
    maxWorkers: '100%',
    projects: [project('unit', 120_000), project('checks', 600_000), project('integration', 600_000)],
    coverage: {
      include: ['src/{formats,logs,reference/provider,jobs/gate,jobs/record}/**/*.ts'],
      // Bindings to Windows calls cannot load here; the integration tests run them under Wine.
      exclude: ['src/reference/provider/platform/windows.ts'],
      reporter: [['text', { skipFull: true }]],
      reportsDirectory: 'reports/coverage',
      thresholds: { perFile: true, 100: true },
    },
  },
})
