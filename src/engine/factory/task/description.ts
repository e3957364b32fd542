import { redact } from '../../platform/redact.ts';
import { clip, count, dollars, fenced, oneLine } from '../../platform/text.ts';
import type { Checked, StepRecord } from '../state/documents.ts';
import { nameIgnored } from './ignored-work.ts';
import type { TaskRun } from './task-run.ts';

const MAX_FILES = 100;
/** GitHub refuses a body of more than 65,536 characters, and there are at most eight sections of this size. */
const MAX_SECTION = 7500;
const TEMPLATE = /^(\.github\/|docs\/)?pull_request_template(\.md|\.txt)?$/i;
const ASKS_FOR_SUMMARY =
  /^#{1,6} .*\b(summary|description|describe|what|changes|overview)\b.*\n(\s*<!--[\s\S]*?-->\n)*/im;

/** Text from the user, the agent or the project is fenced, so that none of it can mention anyone or close an issue. */
const quoted = (text: string): string => fenced(clip(text, MAX_SECTION), 'text');

/** A reason for which the pull request is a draft. */
export interface Caveat {
  readonly says: string;
  readonly details: readonly string[];
}

const STATUS = { done: 'done', unchanged: 'changed nothing', failed: 'FAILED' };

/** The steps share the section. Where a step's words do not fit, its warnings go first. */
function accountOf(steps: readonly StepRecord[]): string {
  const room = Math.floor(MAX_SECTION / steps.length) - 120;
  const fit = (said: string): string => {
    const warnings = said
      .split('\n')
      .filter((line) => /warn|caution|caveat|not yet|could ?n.t|untested|todo/i.test(line));
    return said.length <= room ? said : clip([...new Set([...warnings, ...said.split('\n')])].join('\n'), room);
  };
  return steps
    .map(({ label, status, said }, at) =>
      `${at + 1}. ${label}: ${STATUS[status]}\n${room > 20 ? fit(said) : ''}`.trim(),
    )
    .join('\n\n');
}

async function templateOf({ git, task }: TaskRun): Promise<string | undefined> {
  const base = task.baseCommit ?? '';
  const names = await git(['ls-tree', '-z', '--name-only', base, '--', '.', '.github/', 'docs/']);
  const name = names.split('\0').find((each) => TEMPLATE.test(each));
  const text = name && (await git(['cat-file', 'blob', `${base}:${name}`]));
  return text && clip(`${text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n')}\n`, MAX_SECTION);
}

/** The summary goes where the template asks for one. Its boxes stay as they are, for a person to tick. */
function inTemplate(summary: string, template?: string): string {
  if (template && ASKS_FOR_SUMMARY.test(template))
    return template.replace(ASKS_FOR_SUMMARY, (heading) => `${heading}\n${summary}\n\n`).trim();
  return `## Summary\n\n${summary}\n\n${template ?? ''}`.trim();
}

/** The body of the pull request. With `partial`, it closes no issue. */
export async function describeTask(
  run: TaskRun,
  commit: string,
  { summary, checks, fixes }: Checked,
  caveats: readonly Caveat[],
  partial: boolean,
): Promise<string> {
  const { id, label, baseCommit, fixRounds, costUsd } = run.task;
  const diffstat = await run.git(['diff-tree', '-r', '-M', `--stat=100,70,${MAX_FILES}`, baseCommit ?? '', commit]);
  const { text = label, closes = [] } = run.stored('intent') ?? {};
  const steps = run.stored('steps') ?? [];
  const reply = run.stored('result')?.reply;
  const ignored = run.stored('ignored');
  const ran = checks.map(
    ({ name, command, result }) => `${name}: ${result}${command && `  $ ${clip(oneLine(command), 100)}`}`,
  );
  const told = [
    quoted(text),
    closes.map((issue) => `${partial ? 'Part of' : 'Closes'} ${issue}`).join('\n'),
    steps.length > 1 && `What each step reported:\n\n${quoted(accountOf(steps))}`,
    steps.length <= 1 && reply && `The agent's account:\n\n${quoted(reply)}`,
  ];
  const warnings = caveats.map(({ says, details }) => `${says}\n\n${fenced(clip(details.join('\n'), 2000), 'text')}`);
  const cost = costUsd === null ? '' : `, ${dollars(costUsd)}`;
  const sections = [
    warnings.length > 0 && `## Review first\n\n${warnings.join('\n\n')}`,
    inTemplate(told.filter(Boolean).join('\n\n'), await templateOf(run)),
    `## Changes\n\n${quoted(diffstat)}`,
    fixes && `After the steps, the formatters and fix rounds changed:\n\n${quoted(fixes)}`,
    ignored &&
      `The task also made files that git ignores, which are not in this branch:\n\n${quoted(nameIgnored(ignored))}`,
    `## Checks\n\n${quoted([summary, ...ran].join('\n'))}`,
    `## Context\n\nTask \`${id}\`, by Reckoner: ${count(run.task.steps, 'step')}, ${count(fixRounds, 'fix round')}${cost}.`,
    '**An agent wrote this change. It needs human review before it is merged.**',
  ];
  return redact(`${sections.filter(Boolean).join('\n\n')}\n`);
}
