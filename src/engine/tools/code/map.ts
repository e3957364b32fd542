import { join } from 'node:path';
import { grammarOf, languageOf } from '../../languages/grammars.ts';
import { SetupError } from '../../platform/errors.ts';
import { isWithin } from '../../platform/real-path.ts';
import { count } from '../../platform/text.ts';
import type { ToolInput } from '../catalog.ts';
import { listFiles, Omissions, resolveScope, rootNote, type ToolScope } from './files.ts';
import { drawTree } from './map-tree.ts';
import { type Drawing, drawKeyFiles, drawSymbols } from './map-views.ts';
import { type RankedFile, rankFiles } from './rank.ts';
import { survey } from './survey.ts';

export interface MapReport {
  readonly text: string;
  /** `files` has those that the text shows, in order of rank. */
  readonly data: { files: { path: string; usedBy: number }[]; total: number; notes: string[] };
}

/** Kept free for the lines above and below the map. */
const NOTES_ROOM = 500;
/** An overview is a first look, and takes no more than this of a larger budget. */
const OVERVIEW_BUDGET = 8000;
const MAX_TERMS = 24;

export async function mapCode(around: ToolScope, input: ToolInput<'repo_map'>): Promise<MapReport> {
  const { mode = 'overview', query = '' } = input;
  const { project } = around.workspace;
  const scope = resolveScope(around.workspace, input.path);
  const omissions = new Omissions();
  const paths = await listFiles(around, scope, omissions);
  if (paths.length === 0 && scope) {
    throw new SetupError([`${scope} has no file to map.`, ...omissions.describe(), 'Check the path.'].join(' '));
  }

  // Files outside the scope count too, as users of those in it. An ignored scope stands alone.
  const everything = scope ? await listFiles(around, '', new Omissions()).catch(() => []) : paths;
  const belongs = everything.some((path) => isWithin(path, scope));
  const known = belongs ? [...paths, ...everything.filter((path) => !isWithin(path, scope))] : paths;
  const owner = belongs ? (project.commonDir ?? project.root) : join(project.root, scope);
  const surveyed = await survey(around, owner, known, (path, reason) => {
    if (isWithin(path, scope)) omissions.add(reason);
  });
  const terms = await termsOf(query);
  const files = rankFiles(paths, surveyed, terms);

  const room = around.budget - NOTES_ROOM;
  const views = {
    tree: () => drawTree(files, scope, room),
    symbols: () => drawSymbols(files, terms, room),
    overview: () => overview(files, scope, terms, Math.min(room, OVERVIEW_BUDGET)),
  };
  const { lines, shown, leftOut } = views[mode]();
  const notes = [
    ...(query.trim() && !files[0]?.relevance ? ['No path or name matches the query, so this is ranked by use.'] : []),
    ...(leftOut ? [`Left out for size: ${leftOut}. Give a path or a query to see more.`] : []),
    ...omissions.describe(),
    ...rootNote(around.workspace),
  ];
  const data = { files: shown.map(({ path, usage: [usedBy] }) => ({ path, usedBy })), total: files.length, notes };
  return { text: [headline(scope, paths), ...lines, ...notes].join('\n'), data };
}

function overview(files: readonly RankedFile[], scope: string, terms: readonly string[], room: number): Drawing {
  const tree = drawTree(files, scope, room * 0.35, { folders: true });
  const key = drawKeyFiles(files, terms, room - tree.lines.join('\n').length);
  const heading = files[0]?.relevance ? 'Best matches:' : 'Most used:';
  return { ...key, lines: [...tree.lines, ...(key.lines.length > 0 ? ['', heading] : []), ...key.lines] };
}

function headline(scope: string, paths: readonly string[]): string {
  const languages = new Map<string, number>();
  for (const grammar of paths.map(grammarOf)) {
    if (grammar) languages.set(languageOf(grammar), (languages.get(languageOf(grammar)) ?? 0) + 1);
  }
  const shares = [...languages].sort((a, b) => b[1] - a[1]).map(([name, amount]) => `${amount} ${name}`);
  return `${scope || 'Project'}: ${count(paths.length, 'file')}${shares.length > 0 ? ` (${shares.join(', ')})` : ''}`;
}

/** The query's words as typed, and their parts as stems that a name can start with. */
async function termsOf(query: string): Promise<string[]> {
  if (!query.trim()) return [];
  const { termsOf: stemsOf } = await import('../../memory/terms.ts');
  const whole = query.match(/[\p{L}\d_$]+/gu)?.filter((word) => /.[A-Z_]/.test(word)) ?? [];
  // A stemmer turns "policy" into "polici", which neither form starts with.
  const stems = stemsOf(query).map((stem) => stem.replace(/(?<=...)i$/, ''));
  return [...new Set([...whole.map((word) => word.toLowerCase()), ...stems])].slice(0, MAX_TERMS);
}
