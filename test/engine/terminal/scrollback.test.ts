import { expect, test } from 'vitest';
import { parseKeys } from '../../../src/engine/terminal/keys.ts';
import { screenText } from '../../../src/engine/terminal/screen-text.ts';
import { Scrollback } from '../../../src/engine/terminal/scrollback.ts';
import { Emulator } from '../../../src/engine/terminal/xterm/emulator.ts';
import { createStage } from './stage.ts';

const numbered = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, n) => `line ${from + n}\r\n`).join('');

function createHistory(printed: string) {
  const stage = createStage({ scrollback: 50 });
  const copied: string[] = [];
  let status = '';
  const history = new Scrollback(stage.agent, {
    show(view, text) {
      stage.compositor.setView(view);
      status = text;
    },
    copy: (text) => copied.push(text),
  });
  stage.paint(printed);
  function press(input: string) {
    for (const key of parseKeys(Buffer.from(input).toString('latin1'), true).keys) {
      if (key.mouse) history.point(key.mouse);
      else history.press(key);
    }
    stage.paint();
  }
  return { ...stage, history, copied, press, status: () => status };
}

test.each([
  ['T7: a line feed', '\x1b[3H\n\n'],
  ['T8: CSI S', '\x1b[2S'],
])('%s in a region at the top moves lines into history, and leaves the rows below', (_, scroll) => {
  const { history, press, text } = createHistory(`${numbered(0, 4)}\x1b[1;3r${scroll}`);
  expect([0, 1, 3].map((y) => text(y).trim())).toEqual(['line 2', '', 'line 3']);
  history.open();
  press('g');
  expect([0, 1, 2].map((y) => text(y).trim())).toEqual(['line 0', 'line 1', 'line 2']);
});

test('the view stays on its lines while the agent prints and old lines are dropped', () => {
  const { press, paint, text } = createHistory(numbered(0, 100));
  press('\x1b[<64;1;1M');
  expect(text(0)).toBe('line 90');
  paint(numbered(100, 120));
  expect(text(0)).toBe('line 90');
  press('\x1b[<65;1;1M'.repeat(9));
  paint(numbered(120, 121));
  expect(text(6).trim()).toBe('line 120');
});

test('search goes back from the view, across wrapped rows and wide characters, and marks the match', () => {
  const { history, press, shown, status, copied } = createHistory(
    `漢字 and a long wrapped Needle\r\n${numbered(0, 20)}needle (2)\r\n${numbered(20, 40)}`,
  );
  history.open();
  press('/NEEDLE\r');
  expect(status()).toBe('"NEEDLE" not found');
  press('/needle\ryny');
  expect(copied).toEqual(['needle (2)', '漢字 and a long wrapped Needle']);
  press('/wrapped n\r');
  expect([shown(15, 0), shown(16, 0), shown(4, 1), shown(5, 1)]).toEqual([' ', 'w Inverse', 'N Inverse', 'e']);
});

test('a double click copies a path, and a third the line', () => {
  const { press, copied } = createHistory('at (src/a.ts:3) x');
  press('\x1b[<0;7;1M\x1b[<0;7;1m'.repeat(3));
  expect(copied).toEqual(['src/a.ts:3', 'at (src/a.ts:3) x']);
});

test('a resize keeps each emoji and accent in its place', () => {
  const screen = new Emulator(6, 6, 10);
  screen.write('e\u0301❤️a\u0308👩‍💻o\u0302❤️u\u0301\r\n');
  screen.resize(4, 6);
  screen.resize(20, 6);
  expect(screenText(screen).lines[0]).toBe('e\u0301❤️a\u0308👩‍💻o\u0302❤️u\u0301');
});

test('a sample tells placeholders from typed text', () => {
  const screen = new Emulator(30, 3);
  screen.write('> \x1b[2mTry "fix 😀"\x1b[m\r\n> \x1b[38;2;128;128;128mhint\x1b[m ok\r\n> \x1b[31m漢字');
  expect(screenText(screen)).toEqual({
    lines: ['> Try "fix 😀"', '> hint ok', '> 漢字'],
    solid: { 0: '>', 1: '>      ok' },
  });
});

test('a link that is drawn again and again is kept once', () => {
  const screen = new Emulator(30, 3);
  screen.write('\r\x1b]8;;https://a.test/\x07link\x1b]8;;\x07'.repeat(500));
  expect([screen.links.size, screen.terminal.markers.length]).toEqual([1, 0]);
});

test('sequences that xterm would choke or loop on lose nothing after them', () => {
  const screen = new Emulator(10, 2, 5);
  screen.write('a\x1b[2;10H\x1b[1Jb\x1b[2000000000L\x1b[2000000000S\x1b[H\u0301ok');
  expect(screenText(screen).lines).toEqual(['ok', '']);
});

test('on the alternate screen the key says that the history is the agent’s', () => {
  const { history, status } = createHistory('\x1b[?1049hfull screen');
  history.open();
  expect(status()).toContain('keeps its own history');
});
