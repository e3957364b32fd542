import { relative, resolve } from 'node:path';
import type { Entry } from '../../../engine/memory/entry.ts';
import { readMetrics, recurrences } from '../../../engine/memory/metrics.ts';
import { areFilesGone } from '../../../engine/memory/rank.ts';
import { headline } from '../../../engine/memory/render.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { count, oneLine } from '../../../engine/platform/text.ts';
import { actionOf } from '../../cli/actions.ts';
import type { Handler } from '../types.ts';
import { storeOf } from './store.ts';

const LISTED = 20;

export const lessons: Handler = async ({ workspace, cockpit, args, options }) => {
  const view = actionOf('lessons', args, ['repeated', 'unresolved', 'promoted', 'file']);
  const { root } = workspace.project;
  if (view === 'file' && !args[1]) throw new SetupError('Name the file, as in: lessons file src/cart.ts');
  const path = relative(root, resolve(workspace.cwd, args[1] ?? '')).toLowerCase();
  const isAbout = (file: string): boolean => !path || `/${file.toLowerCase()}/`.includes(`/${path}/`);
  const filters: Record<NonNullable<typeof view>, (entry: Entry) => boolean> = {
    repeated: ({ repeatCount }) => repeatCount > 1,
    unresolved: ({ resolved }) => resolved === false,
    promoted: ({ promoted }) => promoted,
    file: ({ files }) => files.some(isAbout),
  };

  const store = storeOf({ cockpit, workspace });
  const found = store.entries().filter((entry) => entry.category === 'mistakes' && (!view || filters[view](entry)));
  if (view === 'repeated' || view === 'promoted') found.sort((a, b) => b.repeatCount - a.repeatCount);
  const cameBack = recurrences(readMetrics(store));
  const listed = (options.all || options.json ? found : found.slice(0, LISTED)).map((entry) => ({
    ...entry,
    flagged: cameBack.get(entry.id)?.flagged ?? false,
    filesGone: areFilesGone(entry, root),
  }));

  const lines = listed.map((entry) => {
    const marks = [
      entry.timestamp,
      entry.repeatCount > 1 && `${entry.repeatCount} times`,
      entry.resolved !== undefined && (entry.resolved ? 'fixed' : 'unresolved'),
      entry.promoted && 'promoted',
      entry.pinned && 'pinned',
      entry.flagged && 'recurs although injected',
      entry.files.slice(0, 3).join(', ') + (entry.filesGone ? ' (gone)' : ''),
      `${entry.scope === 'project' ? relative(workspace.cwd, entry.path) : entry.path}:${entry.line}`,
    ];
    return `${headline(entry, 160)}\n  ${oneLine(marks.filter(Boolean).join(' · '))}`;
  });
  const total = count(found.length, view && view !== 'file' ? `${view} lesson` : 'lesson');
  const more = found.length > listed.length ? `; --all lists the other ${found.length - listed.length}` : '';
  return {
    text: [...lines, `${total}${more}.`].join('\n'),
    data: listed,
    exitCode: store.problems().length > 0 ? 2 : 0,
  };
};
