import { clip, count } from '../../../engine/platform/text.ts';
import { columns, cost } from '../../cli/columns.ts';
import { homePath } from '../../panel/status.ts';
import type { SessionRecord } from '../../sessions/records.ts';
import { listSessions, needsYou } from '../../sessions/records.ts';
import type { Handler } from '../types.ts';

/** A session as `--json` gives it. Every field is always there. */
export function sessionData(record: SessionRecord): object {
  const { name, agent, state, verdict = null, path, cwd, branch = null, attached, files, context = null } = record;
  const { costUsd = null, said = null, question, pid, startedAt } = record;
  return {
    ...{ name, agent, state, verdict, path, cwd, branch, attached, needsYou: needsYou(record) },
    ...{ changedFiles: files.length, contextLeft: context, costUsd, said, question: question?.title ?? null },
    ...{ pid: state === 'stopped' ? null : pid, startedAt: new Date(startedAt).toISOString() },
  };
}

export const list: Handler = async ({ workspace }) => {
  const sessions = listSessions(workspace.home);
  const rows = sessions.map(({ name, agent, state, verdict = '-', files, costUsd, branch = '-', cwd, question }) => [
    ...[name, agent, state, verdict, count(files.length, 'file'), cost(costUsd ?? null), clip(branch, 30)],
    `${homePath(cwd, workspace)}${question ? `  ${question.title}` : ''}`,
  ]);
  const head = ['NAME', 'AGENT', 'STATE', 'VERDICT', 'CHANGED', 'COST', 'BRANCH', 'FOLDER'];
  const text = rows.length > 0 ? columns([head, ...rows]) : 'There is no session. Start one: reckoner -- AGENT';
  return { text, data: sessions.map(sessionData) };
};
