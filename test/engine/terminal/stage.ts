import fc from 'fast-check';
import { Compositor } from '../../../src/engine/terminal/compositor.ts';
import { Palette } from '../../../src/engine/terminal/palette.ts';
import { Emulator } from '../../../src/engine/terminal/xterm/emulator.ts';
import { bareTerminal, cellAt, feed } from '../../rig/bare-terminal.ts';

/** An agent's screen, the compositor, and a second emulator in place of the real terminal. */
export function createStage({
  cols = 20,
  rows = 8,
  scrollback = 3,
  palette = new Palette('true'),
  graphemes = true,
  bce = true,
} = {}) {
  const agent = new Emulator(cols, rows, scrollback);
  const size = { cols: cols + 4, rows: rows + 2 };
  const compositor = new Compositor(agent, size, palette);
  compositor.erasesInColour = bce;
  const real = bareTerminal(size, graphemes);
  feed(real, '\x1b[?1049h\x1b[?7l');
  function paint(output = '') {
    agent.write(output);
    const frame = compositor.frame().toString();
    feed(real, frame);
    return frame;
  }
  return {
    agent,
    compositor,
    real,
    paint,
    shown: (x: number, y: number) => cellAt(real, x, y),
    held: (x: number, y: number) => cellAt(agent.terminal, x, y, { getLinkData: (id) => agent.links.get(id) }),
    text: (y: number) => real.buffer.active.getLine(y).translateToString(true),
  };
}

const small = fc.integer({ min: 0, max: 12 });
const byte = fc.integer({ min: 0, max: 254 });
const csi = (parameters: fc.Arbitrary<unknown>, finals: string) =>
  fc.tuple(parameters, fc.constantFrom(...finals)).map(([given, final]) => `\x1b[${given}${final}`);

const style = fc.oneof(
  fc.constantFrom(...'0 1 2 3 4 4:2 4:3 5 7 8 9 21 22 23 24 27 29 31 39 42 49 53 55 59 95 104'.split(' ')),
  fc.tuple(fc.constantFrom(38, 48, 58), byte).map(([slot, index]) => `${slot};5;${index}`),
  fc.tuple(fc.constantFrom(38, 48, 58), byte, byte).map(([slot, a, b]) => `${slot};2;${a};${b};7`),
);

const text = fc
  .array(
    fc.constantFrom('a', 'word ', ' '.repeat(9), 'é', 'e\u0301', '漢', '字字', '😀', '❤️', '👩‍💻', '🇳🇴', '─', '▀', '…'),
    {
      maxLength: 8,
    },
  )
  .map((pieces) => pieces.join(''));

export const styledText = fc.tuple(csi(style, 'm'), text).map((pair) => pair.join(''));

/** Anything that an agent prints, but for `CSI S` and `CSI 1 J`, which xterm as it comes gets wrong. */
export const output = fc.oneof(
  { weight: 4, arbitrary: text },
  { weight: 3, arbitrary: styledText },
  {
    weight: 3,
    arbitrary: fc.constantFrom('\r\n', '\n', '\r', '\t', '\b', '\x1bM', '\x1b7', '\x1b8', '\x1b[J', '\x1b[2J'),
  },
  fc
    .integer({ min: 1, max: 9 })
    .map((n) => Array.from({ length: n }, (_, at) => `row ${at} of ${n} rows\r\n`).join('')),
  csi(small, 'ABCDGKLMPTX@'),
  csi(
    fc.tuple(small, small).map((pair) => pair.join(';')),
    'Hr',
  ),
  csi(fc.constantFrom('?1049', '?7', '?6', '?25', '4'), 'hl'),
  fc.constantFrom(
    '\x1b]8;;https://a.test/\x07',
    '\x1b]8;id=x;https://b.test/\x1b\\',
    '\x1b]8;;\x07',
    '\x1b(0',
    '\x1b(B',
  ),
);
