import { join } from 'node:path';
import { expect, test } from 'vitest';
import { JsonFile, onDamagedFile } from '../../../src/engine/platform/json-file.ts';
import { defer } from '../../rig/cleanup.ts';
import { createSandbox } from '../../rig/sandbox.ts';

function open(text: string) {
  const sandbox = createSandbox({ 'list.json': text }, { git: false });
  const format = { version: 1, isWhole: ({ items }) => Array.isArray(items) };
  const file = new JsonFile<{ items: string[] }>(join(sandbox.root, 'list.json'), format);
  return { sandbox, file, add: () => file.update({ items: [] }, ({ items }) => items.push('new')) };
}

test.each(['{"version":1,"items":["old"]}', '\ufeff\r\n{"items": ["old"]}\r\n'])('%j is added to', (text) => {
  const { sandbox, add } = open(text);
  add();
  expect(JSON.parse(sandbox.read('list.json'))).toEqual({ version: 1, items: ['old', 'new'] });
});

test('a newer file is refused, and left as it is', () => {
  const { sandbox, add } = open('{"version":2,"things":[]}');
  expect(add).toThrow('newer Reckoner');
  expect(sandbox.read('list.json')).toBe('{"version":2,"things":[]}');
});

test.each(['{"version":1,"ite', 'null', '{"version":1,"items":7}'])('%j is set aside, and the user is told', (text) => {
  const { sandbox, file, add } = open(text);
  const told: string[] = [];
  defer(onDamagedFile((message) => told.push(message)));
  add();
  expect([file.read(), sandbox.read('list.json.damaged')]).toEqual([{ items: ['new'] }, text]);
  expect(told).toEqual([expect.stringContaining('list.json.damaged')]);
});
