import { expect, test } from 'vitest';
import { KEYS } from '../rig/driver.ts';
import { startPuppet } from '../rig/puppet.ts';
import { createSandbox } from '../rig/sandbox.ts';

test('T1, T15: kitty flags reach the terminal, hotkeys stay ours, and the flags are popped on their own screen', async () => {
  const { cockpit, print, type, reads, link } = await startPuppet({ modern: true });
  await print('\x1b[>1u\x1b[>7u\x1b[?u');
  expect(await reads('u')).toBe('\x1b[?7u');
  expect(cockpit.output()).toContain('\x1b[>7u');
  expect(await type('\x1b[13;2u', '\x1b[13;2:3u')).toBe('\x1b[13;2u\x1b[13;2:3u');
  expect(await type('\x1b[116;5u', '\x1b[116;1:3u')).toBe('');
  await cockpit.waitFor(/plan/i);
  await print('\x1b[<u');
  expect(cockpit.output()).toContain('\x1b[=1;1u');
  link.end();
  await cockpit.exited;
  expect(cockpit.output().match(/\x1b\[(?:[<>]\d*u|\?1049[hl])/g)).toEqual([
    '\x1b[?1049h',
    '\x1b[>7u',
    '\x1b[<u',
    '\x1b[?1049l',
  ]);
});

test('after the leader the terminal is asked for base keys, and the agent sees nothing of that', async () => {
  const { cockpit, reads } = await startPuppet({ modern: true });
  cockpit.press(KEYS.leader);
  await cockpit.waitFor(() => cockpit.output().includes('\x1b[>29u'));
  // The key of P on a Russian layout.
  cockpit.press('\x1b[1079::112;;1079u');
  await cockpit.waitFor('MODE plan');
  expect(cockpit.output()).toContain('\x1b[<u');
  cockpit.press(KEYS.leader, '\x1b[92;5u', '\x1b[1079::112;;1079u');
  expect(await reads('з')).toBe('\x1cз');
});

test('T2: without the kitty keyboard none is claimed, and modifyOtherKeys is mirrored', async () => {
  const { cockpit, print, type, reads, link } = await startPuppet();
  await print('\x1b[>7u\x1b[?u\x1b[>4;2m\x1b[c');
  expect(await reads('c')).toBe('\x1b[?1;2c');
  expect(cockpit.output()).toContain('\x1b[>4;2m');
  expect(await type('\x1b[27;2;13~', '\x1b[27;5;116~', '\x1b[13;2u')).toBe('\x1b[27;2;13~\x1b[13;2u');
  await cockpit.waitFor(/plan/i);
  link.end();
  await cockpit.exited;
  expect(cockpit.output()).toContain('\x1b[>4m');
  expect(cockpit.output()).not.toContain('\x1b[>7u');
});

test('T3: a paste is bracketed only while the agent asks, holds no hotkeys, and may be 1 MB', async () => {
  const { print, type } = await startPuppet();
  expect(await type(`\x1b[200~a${KEYS.ctrlT}${KEYS.leader}\rb\x1b[201~`)).toBe(`a${KEYS.ctrlT}${KEYS.leader}\rb`);
  await print('\x1b[?2004h');
  const paste = `\x1b[200~${'längere Zeile 漢字\r'.repeat(50_000)}\x1b[201~`;
  expect((await type(paste)) === paste).toBe(true);
});

test('focus and the mouse follow the agent’s modes, within its share of the screen', async () => {
  const { cockpit, print, type } = await startPuppet();
  const events = ['\x1b[I', '\x1b[<0;5;3M', '\x1b[<32;6;30M', '\x1b[<0;6;3m', '\x1b[<0;5;30M'];
  expect(await type(...events)).toBe('');
  await print('\x1b[?1004h\x1b[?1000h');
  expect(await type(...events)).toBe('\x1b[I\x1b[M %#\x1b[M#&#');
  await print('\x1b[?1003;1006h');
  expect(cockpit.terminal.modes.mouseTrackingMode).toBe('any');
  expect(await type(...events)).toBe('\x1b[I\x1b[<0;5;3M\x1b[<32;6;28M\x1b[<0;6;3m');
  await print('\x1b[?1003l\x1b[?1049h');
  expect(await type('\x1b[<64;5;3M')).toBe('\x1b[A'.repeat(3));
});

test.each([
  ['agent', 'drag'],
  ['off', 'none'],
])('T9: with mouse = "%s" the terminal keeps its own selection', async (setting, onceAsked) => {
  const sandbox = createSandbox();
  sandbox.configure(`[terminal]\nmouse = "${setting}"\n`);
  const { cockpit, print } = await startPuppet({ sandbox });
  expect(cockpit.terminal.modes.mouseTrackingMode).toBe('none');
  await print('\x1b[?1002h');
  expect(cockpit.terminal.modes.mouseTrackingMode).toBe(onceAsked);
});

test('T9: a drag selects and copies, the wheel scrolls, and a key returns to the agent', async () => {
  const { cockpit, print, type } = await startPuppet();
  await print(Array.from({ length: 100 }, (_, n) => `line ${n}`).join('\r\n'));
  cockpit.press('\x1b[<64;1;1M', '\x1b[<64;1;1M');
  await cockpit.waitFor('6 of 72 lines back');
  cockpit.press('\x1b[<0;6;1M', '\x1b[<32;4;2M', '\x1b[<0;4;2m');
  await cockpit.waitFor('Copied 7 characters');
  expect(cockpit.output()).toContain(`\x1b]52;c;${btoa('66\nline')}\x1b\\`);
  expect(await type('x')).toBe('x');
  await cockpit.waitFor('line 99');
});

test('the history opens by key, and is searched through 10,000 lines', async () => {
  const { cockpit, print, type } = await startPuppet();
  await print(Array.from({ length: 12_000 }, (_, n) => `line ${n}.`).join('\r\n'));
  cockpit.press(KEYS.leader, '[', '/line 2001.\r');
  await cockpit.waitFor('line 2002.');
  cockpit.press('g');
  await cockpit.waitFor('10000 of 10000 lines back');
  expect(await type('q')).toBe('');
  await cockpit.waitFor('line 11999.');
});

test('T16: questions are answered once and in order, with the terminal’s colours and the agent’s size', async () => {
  const { print, reads } = await startPuppet({ modern: true });
  await print(
    '\x1b]12;?\x07\x1b]11;?\x07\x1b[3;4H\x1b[6n\x1b[18t\x1b[14t\x1b[?1016$p\x1b[?2026$p\x1b]7501;?\x07\x1b[c',
  );
  expect((await reads('?1;2c')).replaceAll('\x1b\\', '').split('\x1b').slice(1)).toEqual([
    ']12;rgb:ffff/0000/ffff',
    ']11;rgb:1111/2222/3333',
    '[3;4R',
    '[8;28;100t',
    '[4;560;1000t',
    '[?1016;0$y',
    '[?2026;2$y',
    ']7501;?',
    '[?1;2c',
  ]);
});

test('on a phosphor, the background that the agent is told of is the one drawn', async () => {
  const sandbox = createSandbox();
  sandbox.configure('theme = "reckoner-scope"\n');
  const { cockpit, print, reads } = await startPuppet({ sandbox, modern: true });
  await print('\x1b]11;?\x07');
  const told = (await reads('\x1b\\')).match(/(?<=[:/])\w\w/g).join('');
  expect(cockpit.terminal.buffer.active.getLine(5).getCell(5).getBgColor()).toBe(Number.parseInt(told, 16));
  expect(told).not.toBe('112233');
});

test('bells, notifications and clipboard writes pass through; clipboard reads do not', async () => {
  const { cockpit, print } = await startPuppet();
  const from = cockpit.output().length;
  await print('\x07\x1b]9;done\x07\x1b]52;c;aGk=\x07\x1b]52;c;?\x07');
  expect(cockpit.output().slice(from)).toContain('\x07\x1b]9;done\x1b\\\x1b]52;c;aGk=\x1b\\');
  expect(cockpit.output()).not.toContain('52;c;?');
});

test('a turn’s end rings only while the window is unfocused', async () => {
  const { cockpit, print, type } = await startPuppet();
  const rings = () => cockpit.output().split('\x1b]777;notify;').length - 1;
  for (const focus of ['\x1b[I', '\x1b[O']) {
    expect(rings()).toBe(0);
    await type(focus, 'go\r');
    await print('\x1b]7501;state=working\x07thinking');
    await cockpit.waitFor((screen) => !/idle/i.test(screen));
    await print('\x1b]7501;state=done\x07');
    await cockpit.waitFor(/idle/i);
  }
  await cockpit.waitFor(() => rings() === 1);
});
