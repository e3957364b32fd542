import { existsSync } from 'node:fs';
import { SessionProposal } from '../../../engine/factory/forge/session-proposal.ts';
import { explain, SetupError } from '../../../engine/platform/errors.ts';
import { gitAt } from '../../../engine/platform/git.ts';
import { AGENT_VARIABLE } from '../../../engine/platform/presence.ts';
import { locateProject } from '../../../engine/platform/project.ts';
import { redact } from '../../../engine/platform/redact.ts';
import { clip, oneLine } from '../../../engine/platform/text.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import { Session } from '../../../engine/session/session.ts';
import { POLICIES } from '../../../engine/session/turn-policy.ts';
import { suggestMessage } from '../../../engine/worktrees/commit.ts';
import { enterWorktree } from '../../../engine/worktrees/create.ts';
import { environmentIn } from '../../../engine/worktrees/environment.ts';
import { BaseBranch } from '../../../engine/worktrees/landing/base-branch.ts';
import { land } from '../../../engine/worktrees/landing/land.ts';
import { markLanding } from '../../../engine/worktrees/landing/queue.ts';
import { changeWorktree, type WorktreeRecord, worktreeFile } from '../../../engine/worktrees/record.ts';
import { runApart } from '../../sessions/apart.ts';
import { ask } from '../../sessions/ask.ts';
import { findSession, forgetSession, isRunning, listSessions, type SessionRecord } from '../../sessions/records.ts';
import { workspaceAt } from '../../sessions/restart.ts';
import { describeKept, retire } from '../../sessions/retire.ts';
import type { CommandContext, CommandResult, Handler } from '../types.ts';
import { requirePerson } from '../verify/accept.ts';
import { authorOf } from './author.ts';
import { describeLanding } from './describe.ts';
import { judging } from './judge.ts';

const MAX_LINE = 300;

/** Without a name it is the session of the folder that the command was typed in. */
function chooseSession({
  workspace: { home, project },
  args: [name],
}: CommandContext): [SessionRecord, WorktreeRecord] {
  if (name && /^reck-[\da-f]{8}$/.test(name))
    throw new SetupError(`${name} is a task, whose work becomes a pull request: reckoner publish ${name}`);
  const session =
    name === undefined ? listSessions(home).find(({ path }) => path === project.root) : findSession(home, name);
  if (!session) throw new SetupError('land needs a session, as in: reckoner land search. See reckoner sessions.');
  const record = worktreeFile(home, session.path).read();
  if (!record)
    throw new SetupError(
      `${session.name} works in place, so there is nothing to land. Commit its work, or start the next with --worktree.`,
    );
  if (!existsSync(record.root))
    throw new SetupError(
      `The worktree ${record.root} is gone. If its branch ${record.branch} is left, merge that. Then: reckoner stop ${session.name}`,
    );
  return [session, record];
}

async function acceptReview(context: CommandContext, worktree: Workspace): Promise<void> {
  const session = new Session(worktree, POLICIES.run);
  try {
    requirePerson(context, session);
    session.checking.accept();
  } finally {
    await session.dispose();
  }
}

async function carryOut(
  context: CommandContext,
  session: SessionRecord,
  record: WorktreeRecord,
  report: (line: string) => void,
): Promise<CommandResult> {
  const { workspace: here, options, signal } = context;
  const { home } = here;
  const base = (options.base as string | undefined) ?? record.base;
  if (!base)
    throw new SetupError(
      `${session.name} did not start from a branch of yours. Name one: reckoner land ${session.name} --base BRANCH`,
    );
  // The command may have been typed in any worktree, whose environment leads there.
  const env = environmentIn(here.env, {
    origin: here.project.root,
    root: here.project.mainRoot === locateProject(record.root).mainRoot ? record.origin : here.project.root,
  });
  const user = await workspaceAt(record.origin, { home, env });
  const worktree = enterWorktree(user, record);
  if (options.accept) await acceptReview(context, worktree);

  const prompts = (): readonly string[] => listSessions(home).find(({ id }) => id === session.id)?.prompts ?? [];
  const unlanded = (): readonly string[] => prompts().slice(prompts().lastIndexOf(record.landed?.prompt ?? '') + 1);
  const given = (options.message as string | undefined)?.trim();
  const proposal = options.pr
    ? new SessionProposal(worktree, { base, url: record.pushed?.url, prompts, signal, onWait: report })
    : undefined;
  await proposal?.requireForge();
  const landing = await land({
    ...{ user, worktree, record, signal, report },
    destination: proposal ?? new BaseBranch(worktree, base),
    author: authorOf(home, session, signal, report),
    judge: judging(signal),
    message: async () =>
      given || suggestMessage(gitAt(record.root, worktree.env), unlanded(), `Add the work of ${session.name}`),
  });
  if (landing.outcome === 'landed') {
    const pushed = proposal ? { commit: landing.to, url: proposal.published?.url } : record.pushed;
    changeWorktree(home, record, { base, pushed, landed: { commit: landing.work, prompt: prompts().at(-1) } });
  }
  return describeLanding(session.name, landing, proposal?.published);
}

export const landSession: Handler = async (context) => {
  const { workspace, options, cockpit, print } = context;
  const { home, env } = workspace;
  const [session, record] = chooseSession(context);
  if (cockpit) {
    const flags = Object.entries(options).map(([name, value]) => (value === true ? `--${name}` : `--${name}=${value}`));
    runApart(workspace, ['land', session.name, ...flags]);
    return { text: `Landing ${session.name}…` };
  }
  if (env[AGENT_VARIABLE] && env.RECKONER_SESSION === session.id) {
    throw new SetupError(`An agent cannot land its own work. Ask the user to run: reckoner land ${session.name}`);
  }

  let told: Promise<unknown> = Promise.resolve();
  const note = (text: string, landed = false): void => {
    const line = clip(oneLine(redact(text).replace(/(?<=[^\s.:])\n/g, '. ')), MAX_LINE);
    changeWorktree(home, record, { landing: { line, time: Date.now() } });
    told = told.then(() => ask(home, session.id, { type: 'say', text: line, landed })).catch(() => {});
  };
  const report = (line: string): void => {
    note(line);
    if (!options.json) print(line);
  };
  const release = markLanding(home, record.root);
  let result: CommandResult;
  try {
    result = await carryOut(context, session, record, report);
    note(result.text, result.exitCode === 0);
  } catch (error) {
    note(`Not landed: ${explain(error)}`);
    throw error;
  } finally {
    release();
    await told;
  }

  if (result.exitCode !== 0 || isRunning(home, session.id)) return result;
  const stays = await retire(home, session, env, false);
  if (!stays) forgetSession(home, session.id);
  return {
    ...result,
    text: [result.text, stays ? describeKept(home, session) : 'Its worktree is removed.'].filter(Boolean).join('\n'),
  };
};
