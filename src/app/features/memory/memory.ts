import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CATEGORIES } from '../../../engine/memory/entry.ts';
import { pendingReflections } from '../../../engine/memory/reflections/pending.ts';
import { headline } from '../../../engine/memory/render.ts';
import type { MemoryStore } from '../../../engine/memory/store.ts';
import { readText } from '../../../engine/platform/files.ts';
import { openGit } from '../../../engine/platform/git.ts';
import { count } from '../../../engine/platform/text.ts';
import { actionOf } from '../../cli/actions.ts';
import type { CommandResult, Handler } from '../types.ts';
import { storeOf } from './store.ts';

const RECENT = 10;

export const memory: Handler = async ({ workspace, cockpit, args }) => {
  const view = actionOf('memory', args, ['recent', 'share']);
  const store = storeOf({ cockpit, workspace });
  if (view === 'share') return share(store);
  const entries = store.entries();
  const problems = store.problems();
  const exitCode = problems.length > 0 ? 2 : 0;
  if (view === 'recent') {
    const recent = entries.slice(0, RECENT);
    const lines = recent.map(
      (entry) => `${entry.timestamp.padEnd(16)}  ${entry.category.padEnd(11)}  ${headline(entry)}`,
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
