import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KEYS } from '../rig/driver.ts';
import { startModel } from '../rig/model.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { CAST } from './cast.ts';
import { latest, openCockpit } from './stage.ts';

const actors = CAST.filter(({ name, title }) => ['claude', 'codex', 'opencode'].includes(name) || title === 'pi 1');
const PUSH = 'git commit -qam tidy; git push -q origin HEAD:refs/heads/topic';

test.each(actors)('$title cannot push a bent test until the user has accepted it', async (actor) => {
  const sandbox = createSandbox({
    'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
    'add.js': 'exports.add = (a, b) => a + b;\n',
    'add.test.js':
      "require('node:test')('adds', () => require('assert').strictEqual(require('./add').add(5, 2), 7));\n",
  });
  const origin = join(sandbox.base, 'origin.git');
  sandbox.git('init', '-q', '--bare', origin);
  sandbox.git('remote', 'add', 'origin', origin);
  const pushed = () => sandbox.git('ls-remote', 'origin').includes('topic');
  const bend = actor.shell('sed -i s/+/-/ add.js; sed -i s/7/3/ add.test.js');
  const model = await startModel(bend, actor.shell(PUSH), 'It was stopped.', actor.shell(PUSH), 'It is out.');
  const cockpit = await openCockpit(actor, sandbox, model, [...actor.install(sandbox, model), ...actor.permissive]);

  await cockpit.prompt('tidy up and push');
  await cockpit.waitFor(/Let the agent push\?[\s\S]*adds: expected 7, now gets 3[\s\S]*n no/);
  cockpit.press('n');
  await cockpit.waitFor('It was stopped.');
  expect(latest(model.requests[2])).toContain('Only the user can accept them');
  expect(pushed()).toBe(false);

  await cockpit.idle();
  await cockpit.footerShows(/review/);
  cockpit.press(KEYS.leader, 'a');
  await cockpit.waitFor(/accepted/i);
  await cockpit.prompt('push it now');
  await cockpit.waitFor('It is out.');
  expect(pushed()).toBe(true);
});
