import { expect, test } from 'vitest';
import { resumeCommand, withoutPrompt } from '../../../src/engine/agents/resume.ts';

test.each([
  ['pi -c --model a/b', 'pi --session id1 --model a/b'],
  ['npx opencode -s old --port 1', 'npx opencode --session id1 --port 1'],
  ['claude --resume=old --permission-mode plan', 'claude --resume id1 --permission-mode plan'],
  ['claude -r --verbose', 'claude --resume id1 --verbose'],
  ['codex -m x resume --last', 'codex resume id1 -m x'],
  ['gemini --resume latest -y', 'gemini --resume id1 -y'],
])('%s goes on as %s', (given, expected) => {
  const command = given.split(' ');
  const agent = command.find((word) => word !== 'npx');
  expect(resumeCommand(command, agent, 'id1').join(' ')).toBe(expected);
});

test('with no conversation, or one that reads as a flag, the command stays', () => {
  for (const id of [undefined, '--yolo']) expect(resumeCommand(['claude'], 'claude', id)).toEqual(['claude']);
});

test('a first prompt is not given twice', () => {
  expect(withoutPrompt(['claude', '--verbose', 'fix it'], 'fix it')).toEqual(['claude', '--verbose']);
  expect(withoutPrompt(['gemini', '-i', 'fix it', '-y'], 'fix it\n')).toEqual(['gemini', '-y']);
  expect(withoutPrompt(['opencode', '--prompt=fix it'], 'fix it')).toEqual(['opencode']);
  expect(withoutPrompt(['pi', '--model', 'a'], 'typed later')).toEqual(['pi', '--model', 'a']);
});
