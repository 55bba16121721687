import { defineConfig } from 'vitest/config'

const shared = { server: { deps: { external: [/\/dist\//] } } }

export default defineConfig({
  test: {
    globalSetup: 'tests/support/build.ts',
    maxWorkers: '100%',
    projects: [
      { test: { ...shared, name: 'unit', include: ['tests/unit/**/*.test.ts'], testTimeout: 120_000 } },
      {
        test: {
          ...shared,
          name: 'integration',
          include: ['tests/integration/**/*.test.ts'],
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
    ],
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
