import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { readText } from './files.ts';
import { askProject, gitEnvironment } from './git.ts';
import type { Project } from './project.ts';
import type { Workspace } from './workspace.ts';

/** Where HEAD stands. */
export interface Head {
  /** Absent before the first commit, and outside git. */
  readonly commit?: string;
  /** Absent when HEAD is detached, and outside git. */
  readonly branch?: string;
}

/** What HEAD's file names in a repository that keeps its refs in tables. */
const IN_TABLES = 'refs/heads/.invalid';

/** Git's last answer for each such repository, with the list of tables that it was true of. */
const answers = new Map<string, { readonly tables?: string; readonly ref?: string }>();

/** The ref that HEAD names, such as `refs/heads/main`. A prompt can wait for it: git runs only if tables have changed. */
export function readHeadRef(gitDir: string | undefined): string | undefined {
  if (!gitDir) return undefined;
  const ref = /^ref: (refs\/heads\/\S+)/.exec(readText(join(gitDir, 'HEAD')) ?? '')?.[1];
  if (ref !== IN_TABLES) return ref;
  const tables = readText(join(gitDir, 'reftable', 'tables.list'));
  if (!answers.has(gitDir) || answers.get(gitDir)?.tables !== tables) {
    const env = gitEnvironment({ cwd: gitDir, env: process.env, gitDir, isolated: true });
    const { stdout } = spawnSync('git', ['symbolic-ref', '--quiet', 'HEAD'], { env, encoding: 'utf8' });
    answers.set(gitDir, { tables, ref: stdout?.trim() || undefined });
  }
  return answers.get(gitDir)?.ref;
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
