import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CATEGORIES } from '../../../engine/memory/entry.ts';
import { keepPreference } from '../../../engine/memory/instructions/preferences.ts';
import { pendingReflections } from '../../../engine/memory/reflections/pending.ts';
import { headline } from '../../../engine/memory/render.ts';
import type { MemoryStore } from '../../../engine/memory/store.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { readText } from '../../../engine/platform/files.ts';
import { openGit } from '../../../engine/platform/git.ts';
import { count } from '../../../engine/platform/text.ts';
import { actionOf } from '../../cli/actions.ts';
import type { CommandResult, Handler } from '../types.ts';
import { offerWithCommands } from './offers.ts';
import { storeOf } from './store.ts';

const RECENT = 10;

export const memory: Handler = async ({ workspace, cockpit, args }) => {
  const view = actionOf('memory', args, ['recent', 'share', 'keep', 'drop']);
  const store = storeOf({ cockpit, workspace });
  if (view === 'share') return share(store);
  if (view === 'keep') return keep(store, args.slice(1).join(' '));
  if (view === 'drop') return drop(store, args.slice(1));
  const entries = store.entries();
  const problems = store.problems();
  const exitCode = problems.length > 0 ? 2 : 0;
  if (view === 'recent') {
    const recent = entries.slice(0, RECENT);
    const lines = recent.map(
      (entry) => `${entry.timestamp.padEnd(16)}  ${entry.category.padEnd(11)}  ${headline(entry)}  (${entry.id})`,
    );
    return { text: lines.join('\n') || 'Nothing is remembered yet.', data: recent, exitCode };
  }
  const counts = Object.fromEntries(
    CATEGORIES.map((name) => [name, entries.filter(({ category }) => category === name).length]),
  );
  const folders = store.places.folders
    .map((folder) => ({
      ...folder,
      entries: entries.filter(({ path }) => path.startsWith(`${folder.directory}/`)).length,
    }))
    .filter((folder) => folder.entries > 0 || folder.directory === store.directory);
  const reflections = pendingReflections(store.places).length;
  const lines = [
    ...CATEGORIES.map((name) => `${name.padEnd(12)}${String(counts[name]).padStart(6)}`),
    '',
    ...folders.map(
      ({ scope, directory, entries }) => `${scope.padEnd(12)}${String(entries).padStart(6)}  ${directory}`,
    ),
    ...(reflections > 0 ? ['', `${count(reflections, 'reflection')} pending.`] : []),
  ];
  return { text: lines.join('\n'), data: { counts, folders, reflections, problems }, exitCode };
};

async function keep(store: MemoryStore, text: string): Promise<CommandResult> {
  return { text: offerWithCommands(await keepPreference(store, text, [])) };
}

async function drop(store: MemoryStore, ids: readonly string[]): Promise<CommandResult> {
  if (ids.length === 0) throw new SetupError('Name the entry by its id, which "memory recent" shows.');
  const entries = ids.map((id) => {
    const entry = store.entries().find((each) => each.id === id);
    if (!entry) throw new SetupError(`No entry has the id "${id}". "memory recent" shows the latest.`);
    // Agents are kept from "rule remove", and this must be no way around that.
    if (entry.category === 'rules') throw new SetupError(`That is a rule. Use: rule remove ${id}`);
    return entry;
  });
  for (const entry of entries) await store.remove(entry);
  return { text: entries.map((entry) => `Dropped: ${headline(entry)}`).join('\n') };
}

/** Takes away the ignore file that Reckoner wrote. One that the user wrote is theirs to change. */
async function share({ directory, places, workspace }: MemoryStore): Promise<CommandResult> {
  const refuse = (text: string): CommandResult => ({ text, exitCode: 1 });
  if (places.own.scope !== 'project') return refuse(`This worktree keeps its memory in ${directory}, outside git.`);
  if (!existsSync(directory)) return refuse('Nothing is remembered in this project yet.');
  const ignoreFile = join(directory, '.gitignore');
  if (readText(ignoreFile)?.trim() === '*') rmSync(ignoreFile);
  if (workspace.project.gitDir) {
    const git = await openGit({ cwd: directory, env: workspace.env });
    const [, source, pattern] = /^(.*:\d+):(.*)\t/.exec(await git.raw(['check-ignore', '-v', 'mistakes.md'])) ?? [];
    if (source && !pattern?.startsWith('!'))
      return refuse(`Git still ignores ${directory}, because of ${source}. Change that line.`);
  }
  return { text: `Git now sees ${directory}. Read it through, then commit it.` };
}
