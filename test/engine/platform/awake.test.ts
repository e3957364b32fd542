import { expect, test } from 'vitest';
import { runProcess } from '../../../src/engine/platform/process.ts';

test('time in which the process could not run does not use up a limit', async () => {
  const running = runProcess(['sleep', '3'], { cwd: '/', env: { PATH: '/usr/bin:/bin' }, timeoutMs: 2400 });
  // To this thread, that is what a closed lid looks like.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2500);
  expect(await running).toMatchObject({ code: 0, timedOut: false });
});
