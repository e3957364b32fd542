import { stripVTControlCharacters } from 'node:util';
import type { ReactNode } from 'react';
import { InkRoot } from '../../src/app/panel/ink-root.tsx';
import { loadThemes } from '../../src/app/panel/themes.ts';
import { Colors } from '../../src/components/text.tsx';
import { defer } from './cleanup.ts';

const [{ colors }] = loadThemes('no-home', 'themes').themes;

/** Mounts a view as the cockpit does. Keys go by name, and a single character is typed. */
export function mountView(view: ReactNode, cols = 80) {
  const root = new InkRoot({
    frame() {},
    error(error) {
      throw error;
    },
  });
  defer(() => root.dispose());
  root.render(<Colors value={colors}>{view}</Colors>, cols);
  return {
    root,
    rows: () => stripVTControlCharacters(root.text).split('\n'),
    press(...names: string[]) {
      for (const name of names) root.press({ name, raw: '', text: [...name].length === 1 ? name : undefined });
    },
  };
}
