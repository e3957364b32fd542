import { existsSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { vetAnswer } from '../../../src/engine/memory/reflections/changes.ts';
import { factsOf, sectionsOf } from '../../../src/engine/memory/reflections/facts.ts';
import { reflectionOptions } from '../../../src/engine/memory/reflections/options.ts';
import { applyProposal } from '../../../src/engine/memory/reflections/proposal.ts';
import {
  markOpen,
  pruneTranscripts,
  readTranscript,
  Transcript,
} from '../../../src/engine/memory/reflections/transcript.ts';
import { findPatterns, triage } from '../../../src/engine/memory/reflections/triage.ts';
import { MemoryStore } from '../../../src/engine/memory/store.ts';
import { defer } from '../../rig/cleanup.ts';
import { retroChange, storedFixture } from '../../rig/memory.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const plain = (files = {}) => createSandbox(files, { git: false });

test('at its limit a transcript keeps the start and the end, and counts what it dropped', () => {
  const transcript = new Transcript(plain().base, 4000);
  for (let n = 0; n < 500; n++) transcript.append('tool', { n, text: n % 50 ? 'x' : '漢'.repeat(20_000) });
  expect(statSync(transcript.path).size).toBeLessThanOrEqual(4000);
  const rows = readTranscript(transcript.path);
  const [gap, ...otherGaps] = rows.filter(({ type }) => type === 'truncated');
  const kept = rows.filter(({ type }) => type === 'tool').map(({ properties }) => properties.n);
  expect([kept[0], kept.at(-1), kept.length + Number(gap?.properties.rows), otherGaps]).toEqual([0, 499, 500, []]);
});

test('old transcripts are pruned, but not that of a running session', () => {
  const { root, exists } = plain({ 'a.jsonl': '', 'b.jsonl': '', 'c.jsonl': '' });
  defer(markOpen(join(root, 'c.jsonl')));
  for (const name of ['a.jsonl', 'c.jsonl']) utimesSync(join(root, name), 1, 1);
  pruneTranscripts(root, 30);
  expect(['a.jsonl', 'b.jsonl', 'c.jsonl'].map(exists)).toEqual([false, true, true]);
});

test('stored formats of the first version open', async () => {
  const sandbox = plain({
    't.jsonl': `${storedFixture('transcript.jsonl')}{"time":"cut sh`,
    '../home/.reckoner/reflection-consent.json': storedFixture('reflection-consent.json'),
  });
  expect(sectionsOf(factsOf(readTranscript(join(sandbox.root, 't.jsonl'))))).toMatchObject({
    Outcome: 'FAILED: 1 turn; the last one never ended.',
    'What was left undone': '- src/total.ts:1: TS2322',
  });
  expect(reflectionOptions(sandbox.workspace()).useModel).toBe(true);
  await applyProposal(new MemoryStore(sandbox.workspace()), JSON.parse(storedFixture('proposal.json')), [1]);
  expect(sandbox.read('AGENTS.md')).toBe('- Keep amounts numeric.\n');
});

test("reinforce's config is read however it was saved, variables win, and its command waits for a yes", () => {
  const config =
    '\uFEFFMy settings\r\n\r\n# x=1\r\n Reminder_Threshold = 2 \r\nopencode_reflect_timeout_sec=soon\r\nopencode_idle_reflect_sec="9" # soon\r\nopencode_reflect_command=A=1 run\r\n';
  const sandbox = plain({ '.uplift/reinforce/config': config });
  const options = (env = {}) => reflectionOptions({ ...sandbox.workspace(), env });
  expect(options()).toMatchObject({
    off: undefined,
    reminderThreshold: 2,
    timeoutSec: 240,
    idleSec: 9,
    command: undefined,
    unapprovedCommand: 'A=1 run',
  });
  expect(
    options({ REINFORCE_OPENCODE_IDLE_REFLECT_SEC: '0', REINFORCE_OPENCODE_REFLECT_COMMAND: 'mine' }),
  ).toMatchObject({ idleSec: 0, command: 'mine' });
  expect(
    [{ GITLAB_CI: 'true' }, { REINFORCE_DISABLED: 'Yes' }, { CI: 'false' }].map((env) => Boolean(options(env).off)),
  ).toEqual([true, true, false]);
});

test('triage weighs reflections by age, sets aside thin ones, and finds what repeats', () => {
  const text = storedFixture('reflection.md');
  const files = {
    '2026-05-06-a.md': text,
    '2026-04-25-b.md': text.replace('## Goal', '## What was asked').replaceAll('\n', '\r\n'),
    '2026-01-01-c.md': text,
    '2026-05-05-d.md': '## Goal\nHm',
  };
  const { root } = plain(files);
  const triaged = triage(
    Object.keys(files).map((name) => join(root, name)),
    Date.parse('2026-05-07'),
  );
  expect(triaged.map(({ weight }) => weight)).toEqual(['recent', 'invalid', 'older', 'evidence only']);
  expect(triaged[2]?.sections).toEqual(triaged[0]?.sections);
  expect(findPatterns(triaged)[0]).toEqual({
    text: 'Stored the total as a quoted string.',
    strength: 'moderate',
    names: ['2026-05-06-a', '2026-04-25-b', '2026-01-01-c'],
  });
});

test('a retro offers at most three small, evidenced changes, to instruction files inside the project', () => {
  const { root, base } = plain({ 'AGENTS.md': 'one\r\ntwo\r\ntwo\r\n', '../outside.md': '' });
  symlinkSync('../outside.md', join(root, 'link.md'));
  const vet = (...changes: object[]) =>
    vetAnswer(
      `Here:\n\`\`\`json\n${JSON.stringify({ changes: changes.map((more) => retroChange(['a'], more)) })}\n\`\`\``,
      root,
      (names) => [...names],
    );
  const bad = [
    { file: '../new.md' },
    { file: 'link.md' },
    { file: '.git/x.md' },
    { file: 'run.sh' },
    { find: 'two' },
    { evidence: [] },
    { sceptic: ' ' },
    { replace: 'x\n'.repeat(40) },
  ];
  expect(vet(...bad)).toMatchObject({ changes: [], dropped: { length: bad.length } });
  expect(vet({ find: 'one\ntwo', replace: '$& 1' }, {}, { file: 'docs/new.md' }, {})).toMatchObject({
    changes: [{ diff: expect.stringContaining('-one\n+$& 1') }, {}, {}],
    dropped: [expect.stringContaining('at most 3')],
  });
  expect([vetAnswer('I have no idea', root, () => []), existsSync(join(base, 'new.md'))]).toEqual([undefined, false]);
});
