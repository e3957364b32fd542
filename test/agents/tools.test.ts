import type { ServerResponse } from 'node:http';
import { expect, test } from 'vitest';
import { startModel } from '../rig/model.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { serveWeb } from '../rig/tools.ts';
import { cast, castWithout } from './cast.ts';
import { latest, openCockpit } from './stage.ts';

test.each(castWithout('qwen'))(
  '$title maps the code and fetches a page, and the footer shows the motion',
  async (actor) => {
    const held: ServerResponse[] = [];
    const site = await serveWeb((_request, response) => void held.push(response));
    const sandbox = createSandbox({ 'cart.py': 'def total_price(items): pass\n' });
    sandbox.configure(`[tools]\nallow_hosts = ["${site.host}"]\nweb_timeout_seconds = 120`);
    const model = await startModel();
    const cockpit = await openCockpit(actor, sandbox, model, [...actor.install(sandbox, model), ...actor.permissive]);

    model.script.push(
      actor.own('repo_map', { mode: 'symbols' }),
      actor.own('web_fetch', { url: site.url }),
      'Read it.',
    );
    await cockpit.prompt('look around');
    // These ask the user before a tool reaches the web, and Reckoner leaves that question in place.
    if (['claude', 'codex', 'copilot'].includes(actor.name)) {
      await cockpit.waitFor(/Do you want to|Allow the reckoner MCP/);
      expect(held).toEqual([]);
      await cockpit.enterUntil(() => held.length > 0);
    }
    await cockpit.footerShows(/fetching/);
    await expect.poll(() => held).toHaveLength(1);
    held[0]?.writeHead(200, { 'content-type': 'text/html' }).end('<p>Some <b>bold</b> words.</p>');
    await cockpit.waitFor('Read it.');
    expect(latest(model.requests[1])).toContain('def total_price(items)');
    expect(latest(model.requests[2])).toContain('Some **bold** words.');
    await cockpit.idle();
    await cockpit.quit();
  },
);

test.each(cast('pi 1', 'opencode'))('$title: Esc ends a fetch that hangs', async (actor) => {
  let hungUp = false;
  const site = await serveWeb((_request, response) => response.on('close', () => (hungUp = true)));
  const sandbox = createSandbox();
  sandbox.configure(`[tools]\nallow_hosts = ["${site.host}"]\nweb_timeout_seconds = 120`);
  const model = await startModel(actor.own('web_fetch', { url: site.url }));
  const cockpit = await openCockpit(actor, sandbox, model, [...actor.install(sandbox, model), ...actor.permissive]);

  await cockpit.prompt('read the page');
  await expect.poll(() => site.requests).toHaveLength(1);
  await cockpit.interrupt();
  await expect.poll(() => hungUp).toBe(true);
  await cockpit.idle();
});
