import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { inBubblewrap } from '../../platform/confine/bubblewrap.ts';
import { inSeatbelt } from '../../platform/confine/seatbelt.ts';
import { temporaryEntries } from '../../platform/confine/temporary.ts';
import { SetupError } from '../../platform/errors.ts';
import { installedPath } from '../../platform/install.ts';
import { AGENT_VARIABLE } from '../../platform/presence.ts';
import type { Argv } from '../../platform/process.ts';
import { isWithin } from '../../platform/real-path.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { boundaryOf, withheldVariables } from './boundary.ts';
import { inContainer } from './container.ts';
import { probeConfinement } from './probe.ts';

/**
 * The workspace of a task's worktree, with `confine` set unless the user has opted out. Throws if no sandbox can
 * start. `agentState` lists the paths in which the agent keeps its own state.
 */
export async function confineTask(workspace: Workspace, agentState: readonly string[]): Promise<Workspace> {
  const { backend, ok, message } = await probeConfinement(workspace);
  if (!ok) throw new SetupError(message);
  if (backend === 'off') return workspace;
  const { home, userHome, project, settings } = workspace;
  const boundary = boundaryOf(workspace, agentState);
  const shared = [
    project.commonDir ?? project.root,
    installedPath('dist'),
    join(home, 'linters'),
    join(userHome, '.gitconfig'),
  ];
  const places = [home, userHome, project.root, ...shared];

  const confine: Workspace['confine'] = (command, { cwd, env: given }): Argv => {
    const withheld = withheldVariables(given, workspace);
    const env = Object.fromEntries(Object.entries(given).filter(([name]) => !withheld.includes(name)));
    const { own, others } = temporaryEntries([cwd, ...command, ...places, ...Object.values(env).map(String)]);
    // A directory of the user's can have a name like one of ours.
    const lent = own.filter((entry) => !places.some((place) => isWithin(place, entry)));
    const nearby = [...others, ...own.filter((entry) => !lent.includes(entry))];
    // An agent whose login is in the Keychain gets that back. The set-up and the checks never do.
    const hidden = boundary.hidden.filter((path) => !(given[AGENT_VARIABLE] && boundary.agentState.includes(path)));
    const enclosure = { ...boundary, command, cwd, env, hidden, writable: [...boundary.writable, ...lent] };
    if (settings.container) {
      return inContainer({ ...enclosure, readable: shared.filter((path) => existsSync(path)) }, settings.container);
    }
    const enclose = backend === 'seatbelt' ? inSeatbelt : inBubblewrap;
    return ['env', ...withheld.flatMap((name) => ['-u', name]), ...enclose({ ...enclosure, readable: nearby })];
  };
  return { ...workspace, confine };
}
