import { defineConfig } from 'vitest/config';

/** Tests wait for events. These limits only end a test that hangs. */
const limits = { testTimeout: 180_000, hookTimeout: 60_000, expect: { poll: { timeout: 60_000 } } };

const project = (name: string, include: string, maxWorkers = 2) => ({
  extends: true as const,
  test: { name, include: [include], maxWorkers, setupFiles: 'test/rig/setup.ts', ...limits },
});

export default defineConfig({
  define: { RECKONER_VERSION: '"test"', RECKONER_BUILD: '"test"' },
  test: {
    projects: [
      // These spend much of their time waiting for the disk and for other processes.
      project('core', 'test/{app,engine,components,scenarios}/**/*.test.{ts,tsx}', 3),
      project('agents', 'test/agents/*.test.ts'),
      project('programs', 'test/programs/**/*.test.ts'),
      project('install', 'test/install/*.test.ts'),
    ],
  },
});
