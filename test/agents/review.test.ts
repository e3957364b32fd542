import { expect, test } from 'vitest';
import { KEYS } from '../rig/driver.ts';
import { startModel } from '../rig/model.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { CAST } from './cast.ts';
import { latest, openCockpit } from './stage.ts';

const actors = CAST.filter(({ name }) => ['pi', 'claude', 'codex'].includes(name));

test.each(actors)('$title gets the comments of a review as one prompt, and answers them', async (actor) => {
  const sandbox = createSandbox();
  const model = await startModel(actor.shell("printf 'rate = 0.9\\nname = 1\\n' > tax.py"), 'Added.');
  const cockpit = await openCockpit(actor, sandbox, model, [...actor.install(sandbox, model), ...actor.permissive]);
  await cockpit.prompt('add the tax');
  await cockpit.waitFor('Added.');
  await cockpit.idle();

  const asked = model.requests.length;
  model.script.push(actor.shell("printf 'rate = 0.8\\nname = 1\\n' > tax.py"), 'One is fixed, and two stays.');
  cockpit.press(KEYS.leader, 'd');
  await cockpit.waitFor('+ name = 1');
  cockpit.press(`jcMake it 0.8${KEYS.enter}jjcIs this needed?${KEYS.enter}s`);
  await cockpit.waitFor('One is fixed, and two stays.');
  expect(latest(model.requests[asked])).toMatch(
    /1\. tax\.py:1.*rate = 0\.9.*Make it 0\.8.*2\. tax\.py:2.*Is this needed\?/,
  );
  await cockpit.idle();
  cockpit.press(KEYS.leader, 'd');
  await cockpit.waitFor(/sent; this line changed[\s\S]*sent; this line did not change/);
});
