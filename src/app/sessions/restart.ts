import { existsSync } from 'node:fs';
import { SetupError } from '../../engine/platform/errors.ts';
import { locateWorkspace } from '../../engine/platform/locate.ts';
import type { Argv, Env } from '../../engine/platform/process.ts';
import { rememberedSettings } from '../../engine/platform/settings/remembered.ts';
import type { Workspace } from '../../engine/platform/workspace.ts';
import { environmentIn } from '../../engine/worktrees/environment.ts';
import { worktreeFile } from '../../engine/worktrees/record.ts';
import type { SessionRecord } from './records.ts';
import type { SessionOrder } from './start.ts';

/** The workspace of another folder, under the same home. */
export async function workspaceAt(cwd: string, { home, env }: { home: string; env: Env }): Promise<Workspace> {
  if (!existsSync(cwd)) throw new SetupError(`${cwd} is gone. Put it back, or stop the session that worked there.`);
  const found = locateWorkspace(cwd, env.RECKONER_HOME ? { ...env, RECKONER_HOME: home } : env);
  const worktree = worktreeFile(found.home, found.project.root).read();
  const inside = worktree ? { ...environmentIn(found.env, worktree), PWD: cwd } : found.env;
  return { ...found, env: inside, settings: await rememberedSettings(found.home, found.project.root) };
}

/** How to start a stopped session again, with this process's environment. `given` takes the place of its command. */
export async function restartOrder(record: SessionRecord, here: Workspace, given?: Argv): Promise<SessionOrder> {
  const { id, name, cwd, plan, agentName, command = given } = record;
  if (!command) {
    throw new SetupError(
      `The command of ${name} held a secret, and was not kept. Give it again: reckoner attach ${name} -- AGENT`,
    );
  }
  return { id, workspace: await workspaceAt(cwd, here), command: given ?? command, agentName, plan, again: 'resume' };
}
