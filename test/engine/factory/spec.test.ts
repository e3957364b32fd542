import { expect, test } from 'vitest';
import { derive } from '../../../src/engine/factory/intent/intent.ts';
import { specSteps } from '../../../src/engine/factory/intent/spec.ts';
import { createSandbox } from '../../rig/sandbox.ts';

async function stepsOf(markdown: string | Buffer) {
  const { root, env, write } = createSandbox({}, { git: false });
  write({ 'spec.md': markdown });
  const { pipeline } = await derive({ spec: `${root}/spec.md` }, { cwd: root, env });
  return [...pipeline.nodes.values()].filter(({ prompt }) => prompt).map(({ label }) => label);
}

test.each([
  ['open boxes, with their details inside', '# S\n- [ ] A\n  - [ ] detail\n- [X] old\n* [ ] B\n', ['A', 'B']],
  ['a file from Windows', '\ufeff# S\r\n\r\n- [ ] A\r\n\r\n- [ ] B\r\n', ['A', 'B']],
  [
    'not criteria, code or front matter',
    '---\nx: 1\n---\n# S\n- [ ] A\n```\n- [ ] code\n```\n## Acceptance Criteria\n- [ ] fast\n',
    ['A'],
  ],
  ['a title that sounds like criteria', '# Rollback support\n- [ ] A\n', ['A']],
  [
    'a task that sounds like criteria',
    '# S\n- [ ] Rollback button\n\n* [ ] B\n## Rollback support\n- [ ] C\n',
    ['Rollback button', 'B', 'C'],
  ],
  ['boxes under a plain bullet', '- Server\n  - [ ] A\n- Client\n  1. [ ] B\n', ['A', 'B']],
  [
    'numbered sections',
    '# S\n## Phase 1\n### Task 1: A\nText\n\n**Acceptance criteria:**\n- [ ] fast\n### TASK 2: B\n#### Notes\nx\n',
    ['Task 1: A', 'TASK 2: B'],
  ],
  ['phases with and without boxes', '## Phase 1\n- [ ] A\n## Phase 2: B\nText\n', ['A', 'Phase 2: B']],
  ['a list under Tasks', '# S\n## Goals\n- speed\n## tasks:\n1. A\n2. B\n', ['A', 'B']],
  ['prose alone', '# S\nMake it fast.\n', ['Implement the spec']],
])('the steps of a spec: %s', async (_name, markdown, steps) => {
  expect(await stepsOf(markdown)).toEqual(steps);
});

test('a spec with nothing to do, or in another encoding, is refused with the cause', async () => {
  await expect(stepsOf('- [x] A\n')).rejects.toThrow(/Every task .* is checked/);
  await expect(stepsOf(' \n')).rejects.toThrow(/is empty/);
  await expect(stepsOf(Buffer.from('- [ ] A', 'utf16le'))).rejects.toThrow(/Save it as UTF-8/);
});

test('spaces from a web page and boxes as people type them change no task', () => {
  const spec =
    '# Login\n\n-\u00a0[ ] Form\n-[ ] Route\n- [] Tests\n- [X ] Old\n- [x](link)\n\n##\u00a0Out\u202fof scope\u200b\n\n- [ ] Sign-on\n';
  expect(specSteps(spec).map(({ title }) => title)).toEqual(['Form', 'Route', 'Tests']);
});

test('emoji, other marks in the boxes, struck-out tasks and colour codes change no task', () => {
  const tasks =
    '-\t[ ] Form\n- ☐ Route\n- ✅ Old\n- [✓] Older\n- [-] Dropped\n- [ ] ~~Gone~~\n\x1b[1m- [ ] Tests\x1b[0m';
  const spec = `# Login\n\n${tasks}\n\n## 🚫 Out-of-scope — for now\n\n- [ ] Sign-on\n\n## Non goals\n\n- [ ] Speed\n`;
  expect(specSteps(spec).map(({ title }) => title)).toEqual(['Form', 'Route', 'Tests']);
  expect(specSteps('# S\n## 📋 Tasks\n1. A\n').map(({ title }) => title)).toEqual(['A']);
});
