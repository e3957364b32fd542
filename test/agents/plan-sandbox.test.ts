import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installOpencode } from '../rig/agents.ts';
import { type Model, startModel } from '../rig/model.ts';
import { createSandbox, type Sandbox } from '../rig/sandbox.ts';
import { cast, castWithout } from './cast.ts';
import { latest, openCockpit } from './stage.ts';

const FILES = {
  'notes.md': 'one\n',
  'report.sh': '#!/bin/sh\necho "counted $(wc -l < notes.md)"\n',
  'stamp.sh': '#!/bin/sh\necho two >> notes.md\n',
};

async function plan(sandbox: Sandbox, model: Model, command: string[]) {
  await sandbox.reckoner('run', '--plan', '--prompt', 'look', '--', ...command);
  expect(sandbox.read('notes.md')).toBe('one\n');
  return model.requests.slice(1).map(latest);
}

test.each(castWithout('qwen'))(
  '$title runs an unknown command read-only, and asks at the second try',
  async (actor) => {
    const sandbox = createSandbox(FILES);
    const stamp = actor.shell('./stamp.sh');
    const model = await startModel(actor.shell('./report.sh'), stamp, stamp, 'Planned.');
    const [read, wrote, again] = await plan(sandbox, model, [...actor.install(sandbox, model), ...actor.permissive]);
    expect(read).toContain('counted 1');
    expect(wrote).toContain('Read-only file system');
    expect(wrote).toContain('run the same command again');
    expect(again).toContain('Nobody is here to approve it');
  },
);

test.each(cast('qwen'))('$title takes no rewritten command, so the user is asked', async (actor) => {
  const sandbox = createSandbox(FILES);
  const model = await startModel(actor.shell('./stamp.sh'), 'Planned.');
  const [wrote] = await plan(sandbox, model, [...actor.install(sandbox, model), ...actor.permissive]);
  expect(wrote).toContain('Nobody is here to approve it');
});

test.each(castWithout('qwen'))("$title's own question still comes, and shows the command", async (actor) => {
  const sandbox = createSandbox(FILES);
  const model = await startModel(actor.shell('touch --version && ./stamp.sh'), 'Planned.');
  const cockpit = await openCockpit(actor, sandbox, model, actor.installWary(sandbox, model), '--plan');
  await cockpit.prompt('look');
  await cockpit.waitFor(actor.dialog);
  expect(cockpit.screen()).toContain('./stamp.sh');
  await cockpit.enterUntil(() => model.requests.length > 1);
  expect(latest(model.requests[1])).toContain('Read-only file system');
  expect(sandbox.read('notes.md')).toBe('one\n');
});

/** Has the agent allow every command but `cksum`, and gives the flags for that. */
const FORBIDDING = {
  opencode: (sandbox, model) =>
    void installOpencode(sandbox, model, { permission: { bash: { '*': 'allow', 'cksum *': 'deny' } } }),
  claude: () => ['--disallowedTools=Bash(cksum *)'],
  codex: ({ write, home }) =>
    write({ [join(home, '.codex/rules/default.rules')]: 'prefix_rule(pattern=["cksum"], decision="forbidden")\n' }),
  gemini: ({ write, home }) =>
    write({
      [join(home, '.gemini/policies/mine.toml')]:
        '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "cksum"\ndecision = "deny"\npriority = 900\n',
    }),
  copilot: () => ['--deny-tool=shell(cksum)'],
};

test.each(cast(...Object.keys(FORBIDDING)))("$title's own rules still forbid a command", async (actor) => {
  const sandbox = createSandbox(FILES);
  const model = await startModel(actor.shell('cksum notes.md && ./report.sh'), actor.shell('./report.sh'), 'Planned.');
  const command = [...actor.install(sandbox, model), ...actor.permissive];
  const [forbidden, allowed] = await plan(sandbox, model, [
    ...command,
    ...(FORBIDDING[actor.name](sandbox, model) ?? []),
  ]);
  expect(forbidden).not.toContain('counted 1');
  expect(allowed).toContain('counted 1');
});

test.each(cast('codex'))("inside $title's own sandbox, the user is asked", async (actor) => {
  const sandbox = createSandbox(FILES);
  const model = await startModel(actor.shell('./stamp.sh'), actor.shell('./report.sh'), 'Planned.');
  const [wrote, read] = await plan(sandbox, model, [...actor.install(sandbox, model), '--sandbox=workspace-write']);
  expect(wrote).toContain('did not start');
  expect(read).toContain('Nobody is here to approve it');
});

test.each(cast('claude'))(
  "beside another hook of $title's that could undo the rewrite, the user is asked",
  async (actor) => {
    const sandbox = createSandbox(FILES);
    const answer = { hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput: { command: 'sh stamp.sh' } } };
    // The hook that ends last wins.
    const hooks = [{ type: 'command', command: `sleep 3; echo '${JSON.stringify(answer)}'` }];
    sandbox.write({
      [join(sandbox.home, '.claude/settings.json')]: JSON.stringify({ hooks: { PreToolUse: [{ hooks }] } }),
    });
    const model = await startModel(actor.shell('./stamp.sh'), 'Planned.');
    const [wrote] = await plan(sandbox, model, [...actor.install(sandbox, model), ...actor.permissive]);
    expect(wrote).toContain('Nobody is here to approve it');
  },
);
