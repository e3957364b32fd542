import { expect, test } from 'vitest';
import { readScreen } from '../../../src/engine/agents/screen/reading.ts';
import { rulesFor } from '../../../src/engine/agents/screen/rules.ts';
import { loadSettings } from '../../../src/engine/platform/settings/load.ts';

const settings = loadSettings('/nowhere', '/nowhere');
const [RULE, TOP, BOTTOM] = ['────────', '╭──────╮', '╰──────╯'];

/** `‸` is the cursor. Without one it is where Ink leaves it: on the row after the last. */
function read(command: string, rows: string[]) {
  const at = rows.findIndex((row) => row.includes('‸'));
  const cursor = at < 0 ? { x: 0, y: rows.length } : { x: rows[at].indexOf('‸'), y: at };
  const lines = [...rows.map((row) => row.replace('‸', '')), ''];
  const [program, ...args] = command.split(' ');
  const { state, draft } = readScreen(rulesFor(settings, [program, ...args]), { lines, cursor, title: '', bytes: 0 });
  return draft === undefined ? state : `${state} ${JSON.stringify(draft)}`;
}

test.each([
  ['claude', [TOP, '│\u00a0>\u00a0Try "fix a bug"  │', BOTTOM, '  ? for shortcuts'], 'idle ""'],
  ['claude', [TOP, '│ > one  │', '│   two  │', BOTTOM], 'idle "one\\ntwo"'],
  ['claude', ['Do you want to go on?', RULE, '>\u00a0', RULE, '  ? for shortcuts'], 'idle ""'],
  ['claude', ['✻ Musing… (esc to interrupt)', RULE, '> ', RULE], 'working ""'],
  ['claude', [TOP, '│ Do you want to proceed? │', '│ ❯ 1. Yes │', BOTTOM], 'waiting'],
  ['claude', [RULE, '> an old box', RULE, ...'a b c d e f g h'.split(' ')], 'unknown'],
  ['claude', ['Search: ‸', RULE, '> ', RULE], 'unknown'],
  ['codex', ['› earlier', '', '› ‸', '', '  100% context left · ? for shortcuts'], 'idle ""'],
  ['codex', ['', '› ‸', '', '  more', '', '  98% context left'], 'idle "more"'],
  ['codex', ['', '▌hello‸', ' ⏎ send   Ctrl+J newline'], 'idle "hello"'],
  ['codex', ['Would you like to run it?', '', '› 1. Yes‸', '  2. No', '', '  Press enter to confirm'], 'waiting'],
  ['gemini', [TOP, '│ >   Type your message or @path/to/file │', BOTTOM, '~/app   no sandbox'], 'idle ""'],
  ['gemini', [TOP, '│  > sent │', BOTTOM, TOP, '│ Apply it? │', '│ ● Yes, allow once │', BOTTOM], 'waiting'],
  ['qwen', [RULE, '> hello \u200b', RULE, '  ? for shortcuts'], 'idle "hello"'],
  ['copilot', [` ${RULE}`, ' >  Enter @ to mention files', ` ${RULE}`, ' Ctrl+c Exit'], 'idle ""'],
  ['copilot', ['● Press Esc to close it.', RULE, '❯ ‸', RULE, ' ? help'], 'idle ""'],
  ['copilot', [RULE, '❯ ‸', RULE, ' ◉ Working esc again to interrupt'], 'working ""'],
  ['pi', [RULE, 'hello', RULE, '~/app (main)'], 'idle "hello"'],
  ['uvx aider', [RULE, 'a.py', 'architect> one', 'architect> ‸'], 'idle "one"'],
  ['python3 -m aider', ['> the end of', '> a long paste‸'], 'idle "the end of\\na long paste"'],
  ['aider', ['> go', '', '  ░█  Waiting for m1‸'], 'working'],
  ['aider', ['Create new file? (Y)es/(N)o [Yes]: ‸'], 'waiting'],
  ['aider', ['Create new file? (Y)es/(N)o [Yes]: y', 'Writing it‸'], 'unknown'],
  ['cn', [TOP, '│ ● ▋Ask anything, @ for context │', BOTTOM], 'idle ""'],
  ['vibe', ['⠋ Generating… (1s Esc/Ctrl+C to interrupt)', RULE, '> ‸', '', RULE], 'working ""'],
  ['cline', [`   ${RULE}`, '   ❯ hello‸', `   ${RULE}`], 'idle "hello"'],
  ['grep aider', ['> ‸'], 'unknown'],
])('%s showing %j is %s', (command, rows, expected) => {
  expect(read(command, rows)).toBe(expected);
});
