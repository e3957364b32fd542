import type { Git } from '../../platform/git.ts';
import { clip, count, dollars, fenced, oneLine } from '../../platform/text.ts';
import { describeVerdict } from '../../verify/describe.ts';
import type { Verdict } from '../../verify/types.ts';
import { inTemplate, readTemplate } from '../forge/template.ts';
import type { Checked, StepRecord } from '../state/documents.ts';
import { nameIgnored } from './ignored-work.ts';
import type { TaskRun } from './task-run.ts';

const MAX_FILES = 100;
/** GitHub refuses a body of more than 65,536 characters, and there are at most nine sections of this size. */
const MAX_SECTION = 6500;
const COLUMNS = 100;

/** Text from the user, the agent or the project is fenced, so that none of it can mention anyone or close an issue. */
const quoted = (text: string): string => fenced(clip(text, MAX_SECTION), 'text');

/** GitHub does not wrap what is fenced. */
export const prose = (text: string): string =>
  quoted(clip(text, MAX_SECTION).replace(new RegExp(`(?=.{${COLUMNS + 1}})(.{1,${COLUMNS}}) `, 'g'), '$1\n'));

const paragraphs = (parts: readonly unknown[]): string => parts.filter(Boolean).join('\n\n');

const NEEDS_REVIEW = '**An agent wrote this change. It needs human review before it is merged.**';

const diffstatOf = (git: Git, base: string, commit: string): Promise<string> =>
  git(['diff-tree', '-r', '-M', `--stat=100,70,${MAX_FILES}`, base, commit]);

/** A reason for which the pull request is a draft. */
export interface Caveat {
  readonly says: string;
  readonly details: readonly string[];
}

const STATUS = { done: 'done', unchanged: 'changed nothing', failed: 'FAILED' };

/** The steps share the section. Where a step's words do not fit, its warnings go first. */
function accountOf(steps: readonly Pick<StepRecord, 'label' | 'status' | 'said'>[], first = 1): string {
  const room = Math.floor(MAX_SECTION / steps.length) - 120;
  const fit = (said: string): string => {
    const warnings = said
      .split('\n')
      .filter((line) => /warn|caution|caveat|not yet|could ?n.t|untested|todo/i.test(line));
    return said.length <= room ? said : clip([...new Set([...warnings, ...said.split('\n')])].join('\n'), room);
  };
  return steps
    .map(({ label, status, said }, at) =>
      `${at + first}. ${label}: ${STATUS[status]}\n${room > 20 ? fit(said) : ''}`.trim(),
    )
    .join('\n\n');
}

export function describeCaveats(caveats: readonly Caveat[]): string {
  return caveats.map(({ says, details }) => `${says}\n\n${prose(clip(details.join('\n'), 1500))}`).join('\n\n');
}

export function describeChecks({ summary, checks }: Omit<Checked, 'tree'>): string {
  const ran = checks.map(
    ({ name, command, result }) => `${name}: ${result}${command && `  $ ${clip(oneLine(command), 100)}`}`,
  );
  return quoted([summary, ...ran].join('\n'));
}

/** The body of the pull request. With `partial`, it closes no issue. */
export async function describeTask(
  run: TaskRun,
  commit: string,
  checked: Checked,
  caveats: readonly Caveat[],
  partial: boolean,
): Promise<string> {
  const { id, label, baseCommit, fixRounds, costUsd } = run.task;
  const diffstat = await diffstatOf(run.git, baseCommit ?? '', commit);
  const { text = label, closes = [] } = run.stored('intent') ?? {};
  const steps = run.stored('steps') ?? [];
  const reply = run.stored('result')?.reply;
  const ignored = run.stored('ignored');
  const round = run.stored('round');
  const rounds = [
    ...(run.stored('rounds') ?? []),
    ...(round?.said === undefined ? [] : [{ label: round.label, status: 'done', said: round.said } as const]),
  ];
  const told = [
    prose(text),
    closes.map((issue) => `${partial ? 'Part of' : 'Closes'} ${issue}`).join('\n'),
    steps.length > 1 && `What each step reported:\n\n${prose(accountOf(steps))}`,
    steps.length <= 1 && reply && `The agent's account:\n\n${prose(reply)}`,
    rounds.length > 0 && `Later rounds:\n\n${prose(accountOf(rounds, 2))}`,
  ];
  const cost = costUsd === null ? '' : `, ${dollars(costUsd)}`;
  const changes = [
    quoted(diffstat),
    checked.fixes && `After the steps, the formatters and fix rounds changed:\n\n${quoted(checked.fixes)}`,
    ignored &&
      `The task also made files that git ignores, which are not in this branch:\n\n${quoted(nameIgnored(ignored))}`,
  ];
  const parts = { Summary: paragraphs(told), Changes: paragraphs(changes), Checks: describeChecks(checked) };
  const sections = [
    caveats.length > 0 && `## Review first\n\n${describeCaveats(caveats)}`,
    inTemplate(await readTemplate(run.git, baseCommit ?? '', MAX_SECTION), parts),
    `## Context\n\nTask \`${id}\`, by Reckoner: ${count(run.task.steps, 'step')}, ${count(fixRounds, 'fix round')}${cost}.`,
    NEEDS_REVIEW,
  ];
  return `${paragraphs(sections)}\n`;
}

export function summarise(verdict: Verdict): Omit<Checked, 'tree'> {
  const checks = verdict.results.map(({ check, status }) => ({
    name: check.name,
    command: check.command,
    result:
      status === 'failed'
        ? 'no new failures (it failed before this change too)'
        : status === 'empty'
          ? 'ran nothing'
          : status,
  }));
  return { summary: describeVerdict(verdict), checks, review: verdict.review?.map(({ summary }) => summary) };
}

interface SessionFacts {
  readonly base: string;
  readonly commit: string;
  readonly prompts: readonly string[];
  /** Of its commits, a line each. */
  readonly subjects: string;
  readonly verdict: Verdict;
}

/** The body of the pull request for a session's worktree. */
export async function describeSession(
  git: Git,
  { base, commit, prompts, subjects, verdict }: SessionFacts,
): Promise<string> {
  const checked = summarise(verdict);
  const review = checked.review && {
    says: 'It passes only with the checks as the agent changed them:',
    details: checked.review,
  };
  const told = [
    prompts.length > 0 && `What was asked:\n\n${prose(prompts.join('\n\n'))}`,
    `Commits:\n\n${prose(subjects)}`,
  ];
  const sections = [
    review && `## Review first\n\n${describeCaveats([review])}`,
    inTemplate(await readTemplate(git, base, MAX_SECTION), {
      Summary: paragraphs(told),
      Changes: quoted(await diffstatOf(git, base, commit)),
      Checks: describeChecks(checked),
    }),
    NEEDS_REVIEW,
  ];
  return `${paragraphs(sections)}\n`;
}
