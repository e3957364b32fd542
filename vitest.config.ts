import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/**
 * Starting a process costs more the more memory a worker holds. So the tests that start thousands of gits come first, and
 * those that load parsers or Ink come last. The last are also short, which has the workers end together.
 */
const ORDER = [
  /\/test\/engine\/(?:checkpoints|damage|memory|review|session|verify|worktrees)/,
  /\/test\/scenarios\//,
  /./,
];

class Sequencer extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification) => ORDER.findIndex((pattern) => pattern.test(moduleId));
    return (await super.sort(files)).sort((one, other) => rank(one) - rank(other));
  }
}

/** Tests wait for events. These limits only end a test that hangs. */
const limits = { testTimeout: 180_000, hookTimeout: 60_000, expect: { poll: { timeout: 60_000 } } };

const project = (name: string, include: string, more = {}) => ({
  extends: true as const,
  test: { name, include: [include], maxWorkers: 2, setupFiles: 'test/rig/setup.ts', ...limits, ...more },
});

export default defineConfig({
  define: { RECKONER_VERSION: '"test"', RECKONER_BUILD: '"test"' },
  test: {
    sequence: { sequencer: Sequencer },
    projects: [
      project('core', 'test/{app,engine,components,scenarios}/**/*.test.{ts,tsx}', {
        // These spend much of their time waiting for the disk and for other processes.
        maxWorkers: 3,
        // Loading the engine anew would cost each file half a second. So a test puts back whatever global it changes.
        isolate: false,
        // A session that lives for seconds spends a fifth of them optimizing code that it will not run again.
        env: { TEST_SESSION_FLAG: '--no-opt' },
      }),
      project('agents', 'test/agents/*.test.ts'),
      project('programs', 'test/programs/**/*.test.ts'),
      project('install', 'test/install/*.test.ts'),
    ],
  },
});
