import { LANGUAGES } from '../languages/registry.ts';
import { gitAt } from '../platform/git.ts';
import type { Env } from '../platform/process.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { Donor } from './included.ts';
import { type Copied, copyPackages } from './packages.ts';
import { installCommand, runSetup, setupCommand } from './setup.ts';
import { pointHooksBack } from './shared-hooks.ts';
import { readUncommitted } from './status.ts';

export interface Progress {
  readonly signal: AbortSignal;
  /** Tells the user of a step. */
  report(line: string): void;
  /** What the set-up command prints. */
  onOutput?(chunk: Buffer): void;
}

export async function readDonor(root: string, env: Env): Promise<Donor> {
  return { root, ...(await readUncommitted(gitAt(root, env))) };
}

export interface Installed {
  readonly copied: readonly Copied[];
  /** Packages that might have been copied were installed afresh. */
  readonly reinstalled: boolean;
  /** Why the set-up command did not succeed. */
  readonly failure?: string;
}

/** Gives a worktree its packages: copies where they fit, and the set-up command for the rest. It may `have` some. */
export async function install(
  worktree: Workspace,
  origin: string,
  donors: readonly Donor[],
  { signal, report, onOutput }: Progress,
  have: readonly Copied[] = [],
): Promise<Installed> {
  const languagesOf = (some: readonly Copied[]): Copied['language'][] => some.map(({ language }) => language);
  const fresh = await copyPackages(donors, worktree.project.root, signal, languagesOf(have));
  const copied = [...have, ...fresh];
  const command = setupCommand(worktree, languagesOf(copied));
  if (command) report(`Set-up: ${command}`);
  const missing = LANGUAGES.filter(
    (language) => language.movablePackages && !copied.some((each) => each.language === language),
  );
  const reinstalled = missing.some((language) => installCommand(language, worktree.project.root));
  try {
    return { copied, reinstalled, failure: await runSetup(worktree, command, { signal, onOutput }) };
  } finally {
    if (command) await pointHooksBack(worktree.project.root, origin, worktree.env);
  }
}
