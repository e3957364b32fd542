import { displayPath } from '../checkpoints/paths.ts';
import { SetupError } from '../platform/errors.ts';
import { gitAt } from '../platform/git.ts';
import { count } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';
import { commitFiles, suggestMessage } from '../worktrees/commit.ts';
import { worktreeFile } from '../worktrees/record.ts';
import { touchesOf } from './authors.ts';
import { type ChangedFile, listFiles, pathsOf } from './comparison.ts';
import { readFindings } from './findings.ts';
import { UNCOMMITTED } from './ranges.ts';
import type { Review } from './review.ts';
import { openScope } from './scope.ts';

export interface CommitPlan {
  /** All that is uncommitted. */
  readonly files: readonly ChangedFile[];
  /** Those of them that are under review. */
  readonly chosen: readonly ChangedFile[];
  readonly message: string;
  readonly warning?: string;
}

/** What a commit from a review would hold, with a message from the prompts that made it. */
export async function planCommit(review: Review): Promise<CommitPlan> {
  const { workspace } = review.store;
  if (!workspace.project.gitDir) throw new SetupError('This is no git repository, so there is nothing to commit to.');
  const { comparison, provenance } = await openScope(review.store, UNCOMMITTED);
  const files = await listFiles(comparison).finally(comparison.dispose);
  if (files.length === 0) throw new SetupError('Nothing is uncommitted.');
  const reviewed = new Set(review.files.flatMap((file) => (file.unchanged ? [] : pathsOf(file))));
  // What a worktree's set-up brought along, such as .env, is no part of the work.
  const { carried = [] } = worktreeFile(workspace.home, workspace.project.root).read() ?? {};
  const chosen = files.filter(
    (file) => pathsOf(file).some((path) => reviewed.has(path)) && (file.before || !carried.includes(file.path)),
  );
  const past = await provenance();
  const behind = new Set(chosen.flatMap((file) => touchesOf(past, file).map(({ turn }) => turn)));
  const turns = past.turns.filter(({ turn }) => turn.kind === 'turn' && behind.has(turn));
  const prompts = turns.map(({ turn }) => turn.prompt);
  const [first, second] = chosen;
  const fallback = `Update ${first && !second ? first.path : count(chosen.length, 'file')}`;
  const message = await suggestMessage(gitAt(workspace.project.root, workspace.env), prompts, fallback);
  const findings = readFindings(workspace).length;
  const warning = findings > 0 ? `The checks have ${count(findings, 'finding')} that nobody has settled.` : undefined;
  return { files, chosen, message, warning };
}

/** Resolves to what the user is told. */
export async function commitChosen(
  { project, env }: Workspace,
  message: string,
  files: readonly ChangedFile[],
): Promise<string> {
  if (!/^.*\S/.test(message)) throw new SetupError('Write a message first.');
  if (files.length === 0) throw new SetupError('Choose a file first: Tab, then Space.');
  const commit = await commitFiles(gitAt(project.root, env), {
    message,
    paths: files.flatMap(pathsOf).map(displayPath),
  });
  return `Committed ${count(files.length, 'file')} as ${commit.slice(0, 7)}.`;
}
