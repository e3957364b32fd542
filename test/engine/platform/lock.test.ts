import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setImmediate as tick } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { isLocked, tryLock, whileLocked, withLock } from '../../../src/engine/platform/lock.ts';
import { TestLock } from '../../../src/engine/verify/test-lock.ts';
import { createSandbox, REPOSITORY } from '../../rig/sandbox.ts';

const lockPath = () => join(createSandbox({}, { git: false }).base, 'locks', 'one');

async function holder(path: string) {
  const script = `import { TestLock } from './src/engine/verify/test-lock.ts';
    await new TestLock(process.argv[1]).holding(new AbortController().signal, () => {
      console.log('held');
      return new Promise((resolve) => process.stdin.on('end', resolve).resume());
    });`;
  const args = ['--import', 'tsx', '--input-type=module', '-e', script, path];
  const child = spawn(process.execPath, args, { cwd: REPOSITORY, stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return child;
}

test('holders take turns, and one that throws lets go', async () => {
  const path = lockPath();
  let inside = 0;
  const work = async () => {
    const company = inside++;
    await tick();
    inside--;
    return company;
  };
  await expect(withLock(path, () => Promise.reject(new Error('broke')))).rejects.toThrow('broke');
  expect(await Promise.all(Array.from({ length: 8 }, () => withLock(path, work)))).toEqual(Array(8).fill(0));
});

test('a waiter can give up, and a lock is free the moment its holder is killed', async () => {
  const path = lockPath();
  const child = await holder(path);
  expect([isLocked(path), tryLock(path)]).toEqual([true, undefined]);
  await expect(whileLocked(path, tick, AbortSignal.abort(new Error('enough')))).rejects.toThrow('enough');
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(isLocked(path)).toBe(false);
});

test("a suspended process does not hold up another's tests for ever", async () => {
  const path = lockPath();
  (await holder(path)).kill('SIGSTOP');
  expect(await new TestLock(path, 200).holding(new AbortController().signal, async () => isLocked(path))).toBe(true);
});
