import { basename } from 'node:path';
import type { Argv, Env } from '../../../engine/platform/process.ts';
import { shellWords } from '../../../engine/platform/shell-words.ts';
import type { Panel } from '../../panel/panel.ts';

/** How the editors that are known to take a line are told of it. Another might make a file of that name. */
const POSITIONS: readonly (readonly [RegExp, (path: string, line: number) => string[]])[] = [
  [/^(vi|[gmn]?vim|nano|pico|emacs|emacsclient|micro|kak|hx|joe|mg)$/, (path, line) => [`+${line}`, path]],
  [/^(code|code-insiders|codium|cursor|windsurf)$/, (path, line) => ['--goto', `${path}:${line}`]],
  [/^(subl|zed|helix)$/, (path, line) => [`${path}:${line}`]],
];

/** Opens a file at a line in the user's editor. The setting is a shell command, as it is for git. */
export function editorCommand({ VISUAL, EDITOR }: Env, path: string, line: number): Argv {
  const editor = VISUAL || EDITOR || 'vi';
  const program = basename(shellWords(editor)?.[0] ?? editor);
  const place = POSITIONS.find(([known]) => known.test(program))?.[1](path, line) ?? [path];
  return ['sh', '-c', `${editor} "$@"`, 'sh', ...place];
}

/** Lends the terminal to the user's editor. */
export function editFile({ session, lend }: Panel, path: string, line: number): Promise<void> {
  return lend(editorCommand(session.workspace.env, path, line));
}
