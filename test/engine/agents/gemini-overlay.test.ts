import { lstatSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createOverlay, keepSaved, overlayHome } from '../../../src/engine/agents/gemini/overlay.ts';
import { createSandbox } from '../../rig/sandbox.ts';

test('what Gemini saves reaches the real home, through a link into dotfiles too, and nothing else changes there', async () => {
  const sandbox = createSandbox({ 'dotfiles/settings.json': 'old' }, { git: false });
  const context = {
    command: ['gemini'] as const,
    workspace: sandbox.workspace(),
    runtimeDir: join(sandbox.base, 'run'),
  };
  const real = (path: string) => join(sandbox.home, '.gemini', path);
  const overlay = (path: string) => join(overlayHome(context), '.gemini', path);
  sandbox.write({ [real('policies/edited.toml')]: 'old', [real('policies/removed.toml')]: 'old' });
  sandbox.write({ [real('oauth_creds.json')]: 'login' });
  symlinkSync(join(sandbox.root, 'dotfiles/settings.json'), real('settings.json'));
  createOverlay(context);
  const stop = keepSaved(context);

  sandbox.write({ [overlay('settings.json.tmp')]: 'new', [real('policies/edited.toml')]: 'by the user' });
  renameSync(overlay('settings.json.tmp'), overlay('settings.json'));
  rmSync(real('policies/removed.toml'));
  await expect.poll(() => sandbox.read('dotfiles/settings.json')).toBe('new');
  sandbox.write({
    [overlay('policies/auto-saved.toml')]: 'saved',
    [overlay('extensions/installed/file')]: 'installed',
    [overlay('extensions/reckoner/gemini-extension.json')]: 'ours',
  });
  // A session may be killed at any time, so a new folder does not wait for its end.
  await expect.poll(() => sandbox.exists(real('extensions/installed/file'))).toBe(true);
  expect(sandbox.exists(real('oauth_creds.json'))).toBe(true);
  rmSync(overlay('oauth_creds.json'));
  stop();

  expect(lstatSync(real('settings.json')).isSymbolicLink()).toBe(true);
  const kept = ['policies/auto-saved.toml', 'policies/edited.toml', 'extensions/installed/file'];
  expect(kept.map((path) => sandbox.read(real(path)))).toEqual(['saved', 'by the user', 'installed']);
  expect(
    ['oauth_creds.json', 'policies/removed.toml', 'extensions/reckoner'].filter((path) => sandbox.exists(real(path))),
  ).toEqual([]);
});

test('a cleaner that empties the overlay does not sign the user out', () => {
  const sandbox = createSandbox({}, { git: false });
  const context = {
    command: ['gemini'] as const,
    workspace: sandbox.workspace(),
    runtimeDir: join(sandbox.base, 'run'),
  };
  const login = join(sandbox.home, '.gemini/oauth_creds.json');
  sandbox.write({ [login]: 'login' });
  createOverlay(context);
  const stop = keepSaved(context);
  rmSync(join(overlayHome(context), '.gemini/oauth_creds.json'));
  stop();
  expect(sandbox.read(login)).toBe('login');
});
