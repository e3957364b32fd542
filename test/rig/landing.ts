import { join } from 'node:path';
import { judging } from '../../src/app/features/landing/judge.ts';
import { removeIfLanded } from '../../src/engine/worktrees/clean-up.ts';
import { createWorktree } from '../../src/engine/worktrees/create.ts';
import { BaseBranch } from '../../src/engine/worktrees/landing/base-branch.ts';
import { land } from '../../src/engine/worktrees/landing/land.ts';
import type { Judge } from '../../src/engine/worktrees/landing/merged-check.ts';
import type { Sandbox } from './sandbox.ts';

/** For tests that are about git, and not about the checks. */
export const NO_CHECKS: Judge = async (_workspace, change) => {
  await change();
  return { status: 'unchecked', tree: '', introduced: [], preexisting: [], results: [] };
};

/** A session's worktree with no session in it. The test plays the agent. */
export async function openWorktree(sandbox: Sandbox, name = 'one', base?: string) {
  const { signal } = new AbortController();
  const said: string[] = [];
  const report = (line: string) => void said.push(line);
  const user = sandbox.workspace();
  const { record, workspace, warnings, isLikeOrigin } = await createWorktree(user, {
    names: [name],
    base,
    signal,
    report,
  });
  const at = (path: string) => join(record.root, path);
  const told: string[] = [];
  return {
    ...{ record, workspace, warnings, isLikeOrigin, said, told, at },
    write: (files: Record<string, string | Buffer>) =>
      sandbox.write(Object.fromEntries(Object.entries(files).map(([path, data]) => [at(path), data]))),
    read: (path: string) => sandbox.read(at(path)),
    exists: (path = '') => sandbox.exists(at(path)),
    git: (...args: string[]) => sandbox.git('-C', record.root, ...args),
    remove: () => removeIfLanded(user.home, record, user.env),
    /** Without `fix`, its session has stopped. */
    land: ({ fix, judge = judging(signal) }: { fix?: () => void; judge?: Judge } = {}) =>
      land({
        ...{ user, worktree: workspace, record, signal, report, judge },
        destination: new BaseBranch(workspace, record.base ?? ''),
        message: async () => `Add ${name}`,
        author: {
          atRest: async () => undefined,
          unreachable: () => (fix ? undefined : 'It has stopped.'),
          async fix(feedback) {
            told.push(feedback);
            fix?.();
            return undefined;
          },
        },
      }),
  };
}
