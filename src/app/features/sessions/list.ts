import type { Question } from '../../../engine/platform/notices.ts';
import { clip, count, oneLine } from '../../../engine/platform/text.ts';
import { columns, cost } from '../../cli/columns.ts';
import { homePath } from '../../panel/status.ts';
import { queuedLines, readQueued } from '../../sessions/queued.ts';
import type { SessionRecord } from '../../sessions/records.ts';
import { listSessions, needsYou } from '../../sessions/records.ts';
import type { Handler } from '../types.ts';
import type { WorktreeFacts } from './worktree-facts.ts';
import { conflictLines, distanceOf, noteLines, readStandings, worktreeFacts } from './worktree-facts.ts';

const MAX_QUESTION = 200;

/** A title such as "Let the agent do this?" says little without the line under it. */
export const describeQuestion = ({ title, lines: [subject = ''] }: Question): string =>
  clip(oneLine(`${title} ${subject}`), MAX_QUESTION);

/** A session as `--json` gives it. Every field is always there. */
export function sessionData(home: string, record: SessionRecord, worktree?: WorktreeFacts): object {
  const { name, agent, state, verdict = null, path, cwd, branch = null, attached, files, context = null } = record;
  const { costUsd = null, said = null, question, pid, startedAt } = record;
  return {
    ...{ name, agent, state, verdict, path, cwd, branch, attached, needsYou: needsYou(record) },
    ...{ changedFiles: files.length, contextLeft: context, costUsd, said, question: question?.title ?? null },
    ...{
      pid: state === 'stopped' ? null : pid,
      startedAt: new Date(startedAt).toISOString(),
      queued: readQueued(home, record.id).map(({ text }) => text),
      worktree: worktree ?? null,
    },
  };
}

export const list: Handler = async ({ workspace }) => {
  const { home, env } = workspace;
  const sessions = listSessions(home);
  const standings = await readStandings(home, sessions, env);
  const facts = sessions.map((session) => worktreeFacts(home, session, sessions, standings));
  const rows = sessions.map(({ name, agent, state, verdict = '-', files, costUsd, branch = '-', cwd }, at) => [
    ...[name, agent, state, verdict, count(files.length, 'file'), cost(costUsd ?? null)],
    `${clip(branch, 30)}${facts[at] ? ` ${distanceOf(facts[at])}` : ''}`,
    homePath(cwd, workspace),
  ]);
  const notes = sessions.flatMap(({ id, name, question }, at) => {
    const asked = question ? [describeQuestion(question)] : [];
    const ofWorktree = facts[at] ? [...conflictLines(facts[at]), ...noteLines(facts[at])] : [];
    return [...asked, ...ofWorktree, ...queuedLines(home, id)].map((line) => `${name}: ${line}`);
  });
  const head = ['NAME', 'AGENT', 'STATE', 'VERDICT', 'CHANGED', 'COST', 'BRANCH', 'FOLDER'];
  const text =
    rows.length > 0
      ? [columns([head, ...rows]), notes.join('\n')].filter(Boolean).join('\n\n')
      : 'There is no session. Start one: reckoner -- AGENT';
  return { text, data: sessions.map((session, at) => sessionData(home, session, facts[at])) };
};
