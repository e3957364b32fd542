import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startReckoner } from '../rig/driver.ts';
import { createFactory } from '../rig/factory.ts';

test("without Grafana, the board shows the figures, a running task's pipeline and its live log", async () => {
  const factory = createFactory();
  factory.agent('echo one > one.txt');
  await factory.task('--prompt', 'the first task', '--no-pr');
  const board = startReckoner(factory, ['observe']);
  await board.waitFor(/TASKS 1 .*COST \$0\.00 .*FIX ROUNDS 0 .*REPEATED LESSONS 0/);

  factory.agent('echo working hard; mkfifo "$SCRATCH/gate"; cat "$SCRATCH/gate" > two.txt');
  const second = factory.start('task', '.', '--prompt', 'the second task', '--no-pr', '--', 'agent');
  await board.waitFor(/▌ +reck-\w+ +task +running .*the second task[\s\S]*PIPELINE.*\s+.*▸[\s\S]*working hard/);
  await expect.poll(() => factory.exists('../gate')).toBe(true);
  factory.write({ '../gate': 'go' });
  await second.exited;
  board.press('j');
  await board.waitFor(/done .*the second task[\s│]+▌ +reck-\w+ +task +done .*the first task/);
  board.press('q');
  expect(await board.exited).toBe(0);
  expect(board.terminal.buffer.active.type).toBe('normal');
  expect(await factory.json('observe')).toMatchObject({ tasks: 2, fixRounds: 0 });
});

test('with the stack up, observe opens the dashboard', async () => {
  const factory = createFactory();
  const opener = '#!/bin/sh\necho "$1" > "$SCRATCH/opened"\n';
  factory.write({
    [join(factory.bin, 'docker-compose')]: '#!/bin/sh\necho "$@" >> "$SCRATCH/told"; echo grafana\n',
    [join(factory.bin, 'xdg-open')]: opener,
    [join(factory.bin, 'open')]: opener,
  });
  expect((await factory.reckoner('infra', 'status')).stdout).toContain('down');
  expect((await factory.reckoner('infra', 'up')).code).toBe(0);
  expect(factory.read('../told')).toBe('--file docker-compose.yml up --detach\n');
  await factory.reckoner('observe');
  await expect.poll(() => factory.read('../opened')).toBe('http://127.0.0.1:3148/d/reckoner\n');
});
