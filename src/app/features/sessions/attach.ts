import { SetupError } from '../../../engine/platform/errors.ts';
import { worktreeFile } from '../../../engine/worktrees/record.ts';
import { requireTerminal, runClient, startHere } from '../../sessions/client.ts';
import { findSession, listSessions } from '../../sessions/records.ts';
import type { Handler } from '../types.ts';
import { openBoard } from './open-board.ts';

/** Without a name it is the only session of this project, or the only one at all. Otherwise the user chooses. */
export const attach: Handler = async (context) => {
  const { workspace, args, agent } = context;
  const { home, project, env } = workspace;
  const all = args[0] === undefined ? listSessions(home) : [findSession(home, args[0])];
  const near = all.filter(
    ({ path }) => path === project.root || worktreeFile(home, path).read()?.origin === project.root,
  );
  const [record, other] = near.length > 0 ? near : all;
  if (!record) throw new SetupError('There is no session. Start one: reckoner -- AGENT');
  requireTerminal();
  if (other) return openBoard(context);
  if (record.id === env.RECKONER_SESSION) throw new SetupError(`This terminal is inside ${record.name}. Use another.`);
  if (record.state !== 'stopped') {
    if (agent)
      throw new SetupError(`${record.name} is running. To change its agent: reckoner handover ${record.name} -- AGENT`);
    return runClient(workspace, record.id);
  }
  const { restartOrder } = await import('../../sessions/restart.ts');
  return runClient(workspace, await startHere(await restartOrder(record, workspace, agent)));
};
