import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { namesIn, statOf } from '../platform/files.ts';
import { isWithin } from '../platform/real-path.ts';
import type { Workspace } from '../platform/workspace.ts';
import { attempt, TICK_MS } from './disk.ts';
import { type BytePath, displayPath } from './paths.ts';

// The disk does not say who wrote a file, but some editors keep a record of their own of what they save.

/** VS Code and its forks copy each file that they save into `User/History/FOLDER/`, one folder a file. */
const CODE_EDITORS = ['Code', 'Code - Insiders', 'VSCodium', 'Cursor', 'Windsurf'];
const CODE_SERVERS = ['.vscode-server', '.cursor-server', '.windsurf-server'];

/** A run of saves is written over one copy, which leaves its folder's time at the first of them. */
const RUN_OF_SAVES_MS = 3_600_000;

/** Where Vim's swap file has the time, in seconds, of the file that its buffer was last written to or read from. */
const SWAP_TIME_AT = 16;

/** This soon after a save Vim writes its swap file or, as it quits, its list of recent files. */
const RECORDING_MS = 200;

const read = (file: string): Buffer => attempt(() => readFileSync(file)) ?? Buffer.alloc(0);

const inside = (folder: string): string[] => attempt(() => namesIn(folder).map((name) => join(folder, name))) ?? [];

function copiesSince({ env, userHome }: Workspace, since: number): { file: string; size: number }[] {
  const settings = [env.XDG_CONFIG_HOME || join(userHome, '.config'), join(userHome, 'Library', 'Application Support')];
  const homes = [
    ...settings.flatMap((folder) => CODE_EDITORS.map((editor) => join(folder, editor))),
    ...CODE_SERVERS.map((server) => join(userHome, server, 'data')),
  ];
  return homes
    .flatMap((home) => inside(join(home, 'User', 'History')))
    .filter((folder) => (statOf(folder)?.mtimeMs ?? 0) >= since - RUN_OF_SAVES_MS)
    .flatMap(inside)
    .flatMap((file) => {
      const stats = statOf(file);
      return stats && stats.ctimeMs >= since - TICK_MS ? { file, size: stats.size } : [];
    });
}

function isSavedInVim({ env, userHome }: Workspace, file: string, writtenAt: number): boolean {
  const neovim = join(env.XDG_STATE_HOME || join(userHome, '.local', 'state'), 'nvim');
  const swaps = [
    join(dirname(file), `.${basename(file)}.swp`),
    join(neovim, 'swap', `${file.replaceAll('/', '%')}.swp`),
  ];
  const lists = [join(userHome, '.viminfo'), join(neovim, 'shada', 'main.shada')];
  const name = isWithin(file, userHome) ? file.slice(userHome.length) : file;
  const followed = (record: string): boolean => {
    const after = (statOf(record)?.mtimeMs ?? 0) - writtenAt;
    return after >= 0 && after <= RECORDING_MS;
  };
  // Typing on after the save moves the swap file's own time. One that is younger than the write shows only a read.
  const isInStep = (swap: string): boolean => {
    if ((statOf(swap)?.birthtimeMs ?? Number.POSITIVE_INFINITY) > writtenAt) return false;
    const header = read(swap);
    const time = header.length > SWAP_TIME_AT + 4 && header.readUInt32LE(SWAP_TIME_AT);
    return followed(swap) || time === Math.floor(writtenAt / 1000);
  };
  return swaps.some(isInStep) || lists.some((list) => followed(list) && read(list).includes(name));
}

/** Those of the project's files that are as an editor has saved them since a time. */
export function findEditorSaves(workspace: Workspace, paths: readonly BytePath[], since: number): Set<BytePath> {
  const copies = paths.length > 0 ? copiesSince(workspace, since) : [];
  const saved = paths.filter((path) => {
    const file = join(workspace.project.root, displayPath(path));
    const stats = statOf(file);
    if (!stats?.isFile() || stats.mtimeMs < since - TICK_MS) return false;
    const isCopied = copies.some((copy) => copy.size === stats.size && read(copy.file).equals(read(file)));
    return isCopied || isSavedInVim(workspace, file, stats.mtimeMs);
  });
  return new Set(saved);
}
