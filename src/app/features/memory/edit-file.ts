import { basename } from 'node:path';
import { shellWords } from '../../../engine/platform/shell-words.ts';
import type { Panel } from '../../panel/panel.ts';

/** The editors that are known to take `+LINE`. Another might make a file of that name. */
const TAKES_LINE = /^(vi|n?vim|nano|pico|emacs|emacsclient|micro|kak|hx|joe|mg)$/;

/** Lends the terminal to the user's editor. The setting is a shell command, as it is for git. */
export function editFile({ session, post }: Panel, path: string, line: number): void {
  const { VISUAL, EDITOR } = session.workspace.env;
  const editor = VISUAL || EDITOR || 'vi';
  const position = TAKES_LINE.test(basename(shellWords(editor)?.[0] ?? editor)) ? [`+${line}`] : [];
  post({ type: 'lend', command: ['sh', '-c', `${editor} "$@"`, 'sh', ...position, path] });
}
