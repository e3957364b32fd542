import { join } from 'node:path';
import { askProject } from '../../platform/git.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { Change } from '../change.ts';
import { parseChanges } from '../compare.ts';
import { type BytePath, displayPath, parentsOfAll } from '../paths.ts';
import type { CheckpointStore } from '../store.ts';
import { readReflog } from './position.ts';

/** More moves of HEAD than a turn makes in a repository that is not the project's. */
const MAX_MOVES = 50;

const BRINGS = /^(pull|merge|checkout|rebase)\b(?![^:]*\(continue\))/;

/**
 * The changes that a pull or a checkout made since `time` in a submodule or a nested clone. They lead from exactly one
 * commit's file to exactly another's, so nobody's uncommitted work is among them.
 */
export async function findNestedMoves(
  store: CheckpointStore,
  changes: readonly Change[],
  time: number,
): Promise<Change[]> {
  const byPath = new Map(changes.map((change) => [change.bytePath, change]));
  const moved: Change[] = [];
  for (const folder of parentsOfAll(byPath.keys())) {
    if (!store.disk.stat(`${folder}/.git`)) continue;
    for (const { bytePath, before, after } of await broughtSince(nestedIn(store.workspace, folder), time)) {
      const change = byPath.get(`${folder}/${bytePath}`);
      if (change && change.before?.blob === before?.blob && change.after?.blob === after?.blob) moved.push(change);
    }
  }
  return moved;
}

function nestedIn(workspace: Workspace, folder: BytePath): Workspace {
  const root = join(workspace.project.root, displayPath(folder));
  return { ...workspace, project: { ...workspace.project, root, gitDir: join(root, '.git'), commonDir: undefined } };
}

/** What the latest run of such moves brought. The reflog counts whole seconds, so it ends at a move of any other kind. */
async function broughtSince(workspace: Workspace, time: number): Promise<Change[]> {
  const moves = (await readReflog(workspace, MAX_MOVES)).map((line) => line.split('\t'));
  const start = moves.findIndex(([, when = '', message = '']) => {
    return Number(/\d+/.exec(when)?.[0]) < Math.floor(time / 1000) || !BRINGS.test(message);
  });
  const [from, to] = [moves[start]?.[0], moves[0]?.[0]];
  if (!from || !to || from === to) return [];
  return parseChanges(await askProject(workspace, ['diff-tree', '-r', '-z', '--no-renames', from, to]));
}
