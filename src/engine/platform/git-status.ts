import { openGit } from './git.ts';
import type { Workspace } from './workspace.ts';

export interface GitStatus {
  /** `HEAD` when none is checked out. */
  readonly branch: string;
  /** Paths with uncommitted changes. An untracked folder counts once, and ends in a slash. */
  readonly dirty: readonly string[];
}

/** `undefined` outside git. */
export async function readGitStatus({ project, env }: Workspace): Promise<GitStatus | undefined> {
  if (!project.gitDir) return undefined;
  const git = await openGit({ cwd: project.root, env });
  const { current, files } = await git.status(['--untracked-files=normal', '--no-renames']);
  return { branch: current ?? 'HEAD', dirty: files.map(({ path }) => path) };
}
