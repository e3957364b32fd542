import { expect, test } from 'vitest';
import { KEYS, startReckoner } from '../rig/driver.ts';
import { createSandbox } from '../rig/sandbox.ts';

test("the demo fixes a real failure, hands the lesson to a second agent, and catches that one's change to a test", async () => {
  const demo = startReckoner(createSandbox(), ['demo'], { cols: 160, rows: 48 });
  await demo.waitFor(/This agent is scripted[\s\S]*KEYS/);
  demo.press(KEYS.enter);
  await demo.waitFor('discounted(999) gave 899.1');
  await demo.waitFor('for a second agent');
  demo.press(KEYS.leader, '2');
  await demo.waitFor(/Add 8% tax[\s\S]*KEYS/);
  demo.press(KEYS.enter);
  await demo.waitFor('for you to judge');
  expect(demo.screen()).toContain('Math.round(cents * 1.08)');
  expect(demo.screen()).not.toContain('introduced');
  demo.press(KEYS.leader, 'b');
  await demo.waitFor(/discount .*✓ passed[\s\S]*tax .*review/);
  demo.press('q', KEYS.leader, 'd');
  await demo.waitFor('passes only because the checks changed');
  demo.press('}');
  await demo.waitFor('a accept');
  demo.press('a', 'q', KEYS.leader, '/');
  await demo.submit('land');
  await demo.waitFor('Landed tax on main');
  demo.press(KEYS.enter);
  expect(await demo.exited).toBe(0);
});

test('without a terminal the demo prints the same story', async () => {
  const { code, stdout } = await createSandbox().reckoner('demo');
  expect(stdout).toMatch(
    /verify: failed[\s\S]*verify: passed[\s\S]*lesson \(fixed\)[\s\S]*1 lesson injected[\s\S]*verify: review/,
  );
  expect(code).toBe(0);
});
