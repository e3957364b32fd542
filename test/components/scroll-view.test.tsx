import fc from 'fast-check';
import { Box, Text } from 'ink';
import { useState } from 'react';
import { expect, test } from 'vitest';
import { ScrollView, ViewportContext } from '../../src/components/scroll-view.tsx';
import { mountView } from '../rig/ink.tsx';

const heights = fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 1, maxLength: 30 });
const itemsOf = (sizes: number[]) =>
  sizes.map((size, item) => Array.from({ length: size }, (_, row) => `${item}.${row}`));

function mountList(items: string[][], rows: number, selectable = false) {
  const list = { selected: 0 };
  function List() {
    const [selected, select] = useState(0);
    list.selected = selected;
    const selection = selectable ? { selected, onSelect: select } : {};
    return (
      <ViewportContext value={{ cols: 20, rows }}>
        <Box height={rows} flexDirection="column">
          <ScrollView count={items.length} item={(at) => <Text>{items[at].join('\n')}</Text>} {...selection} />
        </Box>
      </ViewportContext>
    );
  }
  const view = mountView(<List />, 20);
  return { list, press: view.press, shown: () => view.rows().filter(Boolean) };
}

test('scrolling items of any height equals scrolling their rows', () => {
  const keys = fc.array(fc.constantFrom('j', 'k', 'pagedown', 'pageup', 'g', 'G', 'wheeldown'));
  fc.assert(
    fc.property(heights, fc.integer({ min: 2, max: 12 }), keys, (sizes, height, names) => {
      const rows = itemsOf(sizes).flat();
      const { press, shown } = mountList(itemsOf(sizes), height);
      const steps = { j: 1, k: -1, pagedown: height - 1, pageup: 1 - height, g: -999, G: 999, wheeldown: 3 };
      let top = 0;
      for (const name of names) {
        press(name);
        top = Math.max(0, Math.min(rows.length - height, top + steps[name]));
        expect(shown()).toEqual(rows.slice(top, top + height));
      }
    }),
    { seed: 7, numRuns: 150 },
  );
});

test('the selected item is always in view, and the window stays full', () => {
  const keys = fc.array(fc.constantFrom('j', 'k', 'pagedown', 'pageup', 'g', 'G'));
  fc.assert(
    fc.property(heights, fc.integer({ min: 6, max: 12 }), keys, (sizes, height, names) => {
      const items = itemsOf(sizes);
      const { list, press, shown } = mountList(items, height, true);
      for (const name of names) {
        press(name);
        expect(shown()).toEqual(expect.arrayContaining(items[list.selected]));
        expect(shown()).toHaveLength(Math.min(height, items.flat().length));
      }
    }),
    { seed: 7, numRuns: 100 },
  );
});
