import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readBranch } from '../platform/head.ts';
import { linkedWorktrees, locateProject } from '../platform/project.ts';
import { isWithin, realPath } from '../platform/real-path.ts';
import type { Workspace } from '../platform/workspace.ts';
import { worktreeFile } from './record.ts';

/** A file's time may lag the clock by this much. */
const CLOCK_TICK_MS = 20;

export interface AgentsWorktree {
  readonly root: string;
  isNewerThan(time: number): boolean;
}

/**
 * The linked worktree that holds `path`, if an agent that was started in `workspace` may have gone to work there. That
 * is never the user's main tree, nor one that Reckoner made for another session.
 */
export function findAgentsWorktree({ home, project, confine }: Workspace, path: string): AgentsWorktree | undefined {
  const others = confine ? [] : linkedWorktrees(project);
  if (others.length === 0) return undefined;
  const real = realPath(path);
  const around = others
    .map(({ root, gitDir }) => ({ root: realPath(root), gitDir }))
    .filter(({ root }) => isWithin(real, root));
  const [nearest] = around.sort((a, b) => b.root.length - a.root.length);
  if (!nearest || isWithin(project.root, nearest.root)) return undefined;
  const { root, gitDir } = nearest;
  const record = worktreeFile(home, root).read();
  const made = statSync(join(gitDir, 'commondir'), { throwIfNoEntry: false });
  if (!made || !statSync(join(root, '.git'), { throwIfNoEntry: false }) || (record && !record.agentsOwn))
    return undefined;
  return { root, isNewerThan: (time) => made.mtimeMs > time - CLOCK_TICK_MS };
}

/** Notes a worktree that a session's agent went to, so that the board can show it and `land` can take its work. */
export function adoptWorktree({ home, project }: Workspace, root: string): void {
  const file = worktreeFile(home, root);
  const [branch, base] = [readBranch(locateProject(root)), readBranch(project)];
  const earlier = file.read();
  if (earlier && earlier.branch === branch) return;
  file.write({ root, origin: project.root, branch, base, agentsOwn: true, carried: [], readyAt: Date.now() });
}
