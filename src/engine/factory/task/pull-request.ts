import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../platform/errors.ts';
import { gitEnvironment } from '../../platform/git.ts';
import { runProcess } from '../../platform/process.ts';
import { findProgram } from '../../platform/programs.ts';
import { redact } from '../../platform/redact.ts';
import { clip, count, dollars, fenced, oneLine } from '../../platform/text.ts';
import { hostedName, isLocal } from '../repos/address.ts';
import type { Checked } from '../state/documents.ts';
import type { TaskRun } from './task-run.ts';

const GH_TIMEOUT_MS = 5 * 60_000;
const MAX_TITLE = 120;
const MAX_FILES = 100;
/** GitHub refuses a body of more than 65,536 characters. */
const MAX_SECTION = 8000;

async function gh({ repo, host, signal }: TaskRun, args: readonly string[], input?: string): Promise<string> {
  const name = hostedName(repo.url);
  const quiet = { GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1', NO_COLOR: '1', GH_FORCE_TTY: undefined };
  const env = { ...gitEnvironment({ cwd: repo.path, env: host.env, gitDir: repo.path }), ...quiet };
  const options = { cwd: repo.path, env, input, signal, timeoutMs: GH_TIMEOUT_MS };
  const { code, stdout, stderr } = await runProcess(['gh', 'pr', ...args, ...(name ? ['--repo', name] : [])], options);
  if (code !== 0)
    throw new Error(`gh pr ${args[0]} failed: ${clip(oneLine(stderr.toString()), 500) || 'it did not answer'}`);
  return stdout.toString();
}

/** All text from the user, the agent or the project is fenced, so none of it can mention anyone or close an issue. */
async function bodyOf(run: TaskRun, commit: string, { summary, checks, review }: Checked): Promise<string> {
  const { id, label, baseCommit, fixRounds, costUsd } = run.task;
  const diffstat = await run.git(['diff-tree', '-r', '-M', `--stat=100,70,${MAX_FILES}`, baseCommit ?? '', commit]);
  const reply = run.stored('result')?.reply;
  const ran = checks.map(
    ({ name, command, result }) => `${name}: ${result}${command && `  $ ${clip(oneLine(command), 100)}`}`,
  );
  const cost = costUsd === null ? '' : `, ${dollars(costUsd)}`;
  const sections = [
    review?.length &&
      `## Review first\n\nThis passes only with the checks as the agent changed them:\n\n${fenced(clip(review.join('\n'), MAX_SECTION), 'text')}`,
    `## Summary\n\n${fenced(label, 'text')}`,
    reply && `The agent's account:\n\n${fenced(clip(reply, MAX_SECTION), 'text')}`,
    `## Changes\n\n${fenced(diffstat, 'text')}`,
    `## Checks\n\n${fenced(clip([summary, ...ran].join('\n'), MAX_SECTION), 'text')}`,
    `## Context\n\nTask \`${id}\`, by Reckoner: ${count(run.task.steps, 'step')}, ${count(fixRounds, 'fix round')}${cost}.`,
    '**An agent wrote this change. It needs human review before it is merged.**',
  ];
  return redact(`${sections.filter(Boolean).join('\n\n')}\n`);
}

export async function pushBranch({ git, repo, task }: TaskRun, commit: string): Promise<void> {
  try {
    // This is what the pre-push hook of Git LFS would do, had hooks run.
    if (existsSync(join(repo.path, 'lfs', 'objects'))) await git(['lfs', 'push', 'origin', task.branch]);
    await git([
      'push',
      '--quiet',
      '--no-follow-tags',
      '--recurse-submodules=no',
      'origin',
      `${commit}:refs/heads/${task.branch}`,
    ]);
  } catch (error) {
    throw new Error(`The push failed: ${messageOf(error).replace('git push failed: ', '')}`);
  }
}

/**
 * Opens the pull request of a pushed branch and gives its address. With `mayExist`, one that an earlier attempt
 * opened is looked for first. Gives `undefined` for an origin on this machine, which has no pull requests.
 */
export async function openPullRequest(
  run: TaskRun,
  commit: string,
  checked: Checked,
  mayExist: boolean,
): Promise<string | undefined> {
  const { branch, baseBranch, label } = run.task;
  const local = isLocal(run.repo.url);
  if (local && !findProgram('gh', run.host.env)) return undefined;
  try {
    const listed = mayExist && (await gh(run, ['list', '--head', branch, '--state', 'all', '--json', 'url']));
    const title = clip(`${run.host.settings.git.pr_prefix}: ${label}`, MAX_TITLE);
    const create = ['create', '--head', branch, '--base', baseBranch, '--title', title, '--body-file', '-'];
    const urlIn = (text: string | false): string | undefined => (text || '').match(/https?:\/\/[^\s"]+/g)?.at(-1);
    const url = urlIn(listed) ?? urlIn(await gh(run, create, await bodyOf(run, commit, checked)));
    if (!url) throw new Error('gh printed no address');
    return url;
  } catch (error) {
    if (local && /known GitHub host|GH_HOST|gh auth login/.test(messageOf(error))) return undefined;
    throw new Error(`The branch is pushed, but has no pull request yet. ${messageOf(error)}`);
  }
}
