import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readChoices } from '../../../src/app/panel/choices.ts';
import { contrast } from '../../../src/app/panel/colour.ts';
import { findTheme, loadThemes } from '../../../src/app/panel/themes.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const fixture = (name: string) => readFileSync(join('test/fixtures/formats', name), 'utf8');
const PAPER = fixture('theme-1.json');

function homeWith(files: Record<string, string>) {
  const sandbox = createSandbox({}, { git: false });
  const home = join(sandbox.home, '.reckoner');
  sandbox.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [join(home, name), text])));
  return { sandbox, home };
}

test('contrast is the WCAG ratio', () => {
  expect(contrast('#000000', '#ffffff')).toBeCloseTo(21);
  expect(contrast('#767676', '#ffffff')).toBeCloseTo(4.54, 2);
});

test('text has 4.5:1 and labels 3:1 on every surface, also in a theme that was written too faint', () => {
  const { themes, problems } = loadThemes(
    homeWith({ 'themes/Paper.JSON': `\ufeff${PAPER.replaceAll('\n', '\r\n')}` }).home,
    'themes',
  );
  expect(problems.size).toBe(0);
  expect(themes.map(({ name, phosphor }) => `${name}${phosphor ? '*' : ''}`).join(' ')).toBe(
    'random reckoner-darkspace* reckoner-exect* reckoner-scope* reckoner-wopr* dusk factory paper',
  );
  for (const { colors } of themes) {
    const { background, raised, added, removed, addedWord, removedWord, rule: _, ...inks } = colors;
    for (const word of [addedWord, removedWord]) expect(contrast(inks.text, word)).toBeGreaterThanOrEqual(4.5);
    for (const [name, ink] of Object.entries(inks)) {
      const worst = Math.min(...[background, raised, added, removed].map((surface) => contrast(ink, surface)));
      expect(worst).toBeGreaterThanOrEqual(name === 'dim' ? 3 : 4.5);
    }
  }
});

test('a theme that cannot be used is left out, and says why when it is asked for', () => {
  const all = loadThemes(
    homeWith({
      'themes/cut.json': PAPER.slice(0, 50),
      'themes/short.json': PAPER.replace('#000000', 'black'),
      'themes/alike.json': PAPER.replace('#b3261e', '#26994f'),
      'themes/random.json': '[]',
    }).home,
    'themes',
  );
  expect(() => findTheme(all, 'cut')).toThrow(/cut\.json: .*JSON/);
  expect(() => findTheme(all, 'short')).toThrow('colors.peak: Write it as #rrggbb');
  expect(() => findTheme(all, 'alike')).toThrow('colors.error looks like colors.success');
  expect(() => findTheme(all, 'nope')).toThrow('Choose from random,');
  expect(findTheme(all, 'Random').colors.background).toBe('#000000');
});

test('a pick lasts, until the setting itself is changed', async () => {
  const { sandbox, home } = homeWith({ 'cockpit.json': fixture('cockpit-1.json') });
  const current = async () => JSON.parse((await sandbox.reckoner('tone', '--json')).stdout).current;
  expect(await current()).toBe('reckoner-wopr');
  expect((await sandbox.reckoner('theme', 'Scope')).stdout).toContain('reckoner-scope');
  expect(await current()).toBe('reckoner-scope');
  expect(readChoices(home).history).toEqual(['lessons repeated', 'tone wopr']);
  sandbox.configure('theme = "dusk"\n');
  expect(await current()).toBe('dusk');
  expect((await sandbox.reckoner('tone', 'nope')).code).toBe(2);
});
