import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { askProject } from '../../platform/git.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { Change } from '../change.ts';
import { parseChanges } from '../compare.ts';
import type { DataChange } from '../data/listing.ts';
import { hashBlob } from '../objects.ts';
import { type BytePath, displayPath, parentsOfAll } from '../paths.ts';
import type { CheckpointStore } from '../store.ts';
import type { Share } from '../turns.ts';
import { emptyTree, readReflog } from './position.ts';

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
  const brought = await broughtInto(store, changes, time);
  return changes.filter(({ bytePath, before, after }) => isBrought(brought.get(bytePath), before?.blob, after?.blob));
}

/** The same for a clone in a folder that git ignores. */
export async function findNestedDataMoves(
  store: CheckpointStore,
  changes: readonly DataChange[],
  time: number,
): Promise<Share[]> {
  const { disk, vault } = store;
  const brought = await broughtInto(store, changes, time);
  return changes.flatMap(({ bytePath, before }): Share | [] => {
    const present = brought.has(bytePath) ? disk.read(bytePath) : 'opaque';
    if (present === 'opaque' || (before && (before.kind !== 'file' || !vault.holds(before)))) return [];
    const was = before && hashBlob(readFileSync(vault.pathOf(before)));
    return isBrought(brought.get(bytePath), was, present?.version.blob) ? { bytePath, author: 'git' } : [];
  });
}

const isBrought = (move: Change | undefined, from?: string, to?: string): boolean =>
  move !== undefined && move.before?.blob === from && move.after?.blob === to;

/** What was brought into the repositories that hold any of the changes, by its path in the project. */
async function broughtInto(
  { disk, workspace }: CheckpointStore,
  changes: readonly { readonly bytePath: BytePath }[],
  time: number,
): Promise<Map<BytePath, Change>> {
  const brought = new Map<BytePath, Change>();
  for (const folder of parentsOfAll(changes.map(({ bytePath }) => bytePath))) {
    const marker = disk.stat(`${folder}/.git`);
    for (const change of marker ? await broughtSince(nestedIn(workspace, folder), time, marker.isFile()) : [])
      brought.set(`${folder}/${change.bytePath}`, change);
  }
  return brought;
}

function nestedIn(workspace: Workspace, folder: BytePath): Workspace {
  const root = join(workspace.project.root, displayPath(folder));
  return { ...workspace, project: { ...workspace.project, root, gitDir: join(root, '.git'), commonDir: undefined } };
}

/** What the latest run of such moves brought. The reflog counts whole seconds, so it ends at a move of any other kind. */
async function broughtSince(workspace: Workspace, time: number, isSubmodule: boolean): Promise<Change[]> {
  const moves = (await readReflog(workspace, MAX_MOVES)).map((line) => line.split('\t'));
  const start = moves.findIndex(([, when = '', message = '']) => {
    return (
      Number(/\d+/.exec(when)?.[0]) < Math.floor(time / 1000) ||
      !(BRINGS.test(message) || (isSubmodule && message.startsWith('clone')))
    );
  });
  const isFirstCheckout = start < 0 && moves.at(-1)?.[2]?.startsWith('clone');
  const [from, to] = [isFirstCheckout ? await emptyTree(workspace) : moves[start]?.[0], moves[0]?.[0]];
  if (!from || !to || from === to) return [];
  return parseChanges(await askProject(workspace, ['diff-tree', '-r', '-z', '--no-renames', from, to]));
}
