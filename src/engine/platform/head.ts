import { join } from 'node:path';
import { readText } from './files.ts';
import { askProject } from './git.ts';
import type { Project } from './project.ts';
import type { Workspace } from './workspace.ts';

/** Where HEAD stands. */
export interface Head {
  /** Absent before the first commit, and outside git. */
  readonly commit?: string;
  /** Absent when HEAD is detached, and outside git. */
  readonly branch?: string;
}

/** The ref that HEAD names, such as `refs/heads/main`. It starts no process, so a prompt can wait for it. */
export function readHeadRef(gitDir: string | undefined): string | undefined {
  // No branch starts with a dot. A repository that keeps its refs in a table puts `.invalid` there.
  return gitDir && /^ref: (refs\/heads\/[^.\s]\S*)/.exec(readText(join(gitDir, 'HEAD')) ?? '')?.[1];
}

const branchOf = (ref: string | undefined): string | undefined => /^refs\/heads\/(.+)/.exec(ref ?? '')?.[1];

export function readBranch({ gitDir }: Project): string | undefined {
  return branchOf(readHeadRef(gitDir));
}

export async function readHead(workspace: Workspace): Promise<Head> {
  if (!workspace.project.gitDir) return {};
  const output = await askProject(workspace, ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD']);
  const [commit = '', ref] = output.toString().split('\n');
  return /^[0-9a-f]{40,}$/.test(commit) ? { commit, branch: branchOf(ref) } : {};
}

/** As in "HEAD moved from main at 1a2b3c4 to main at 5d6e7f8", or `undefined` if it did not. */
export function describeMove(from: Head, to: Head): string | undefined {
  const name = ({ commit, branch }: Head): string =>
    commit ? `${branch ? `${branch} at ` : ''}${commit.slice(0, 7)}` : 'no commit';
  const moved = from.commit !== to.commit || from.branch !== to.branch;
  return moved ? `HEAD moved from ${name(from)} to ${name(to)}` : undefined;
}
