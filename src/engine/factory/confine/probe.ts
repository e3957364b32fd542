import { join } from 'node:path';
import { BUBBLEWRAP } from '../../platform/confine/bubblewrap.ts';
import { SEATBELT } from '../../platform/confine/seatbelt.ts';
import { whyNotStarting } from '../../platform/confine/trial.ts';
import type { Argv } from '../../platform/process.ts';
import { findProgram } from '../../platform/programs.ts';
import { shellQuote } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { containerRun, engineOf } from './container.ts';

export interface Probe {
  readonly backend: 'bubblewrap' | 'seatbelt' | 'container' | 'off';
  /** Whether a task can start. It can when the user has opted out. */
  readonly ok: boolean;
  /** One line. When not `ok`, it has the cause, the command that mends it and the command that opts out. */
  readonly message: string;
}

/** Ubuntu ships this profile switched off. It gives user namespaces to bubblewrap alone. */
const ALLOW_NAMESPACES =
  'It needs user namespaces, which a container may forbid, as AppArmor does on Ubuntu 24.04. There, run: ' +
  'sudo apt-get install apparmor-profiles && ' +
  'sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d && ' +
  'sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict';

/** Whether the sandbox that a task would get can start. */
export async function probeConfinement(workspace: Workspace): Promise<Probe> {
  const { confinement, container } = workspace.settings;
  if (!confinement.enabled) return { backend: 'off', ok: true, message: 'off: tasks can do all that you can' };
  if (container) {
    const [engine, image] = [engineOf(container), container.base_image];
    const remedy = `Start ${engine} and build the image: ${engine} build -t ${shellQuote(image)} .`;
    return attempt(workspace, 'container', () => [...containerRun(container), image, '-c', 'true'], remedy);
  }
  if (process.platform === 'darwin') {
    return attempt(workspace, 'seatbelt', () => [...SEATBELT, 'true'], 'Run Reckoner outside any other sandbox.');
  }
  const remedy = findProgram(BUBBLEWRAP[0], workspace.env)
    ? ALLOW_NAMESPACES
    : 'Install it: sudo apt-get install bubblewrap';
  return attempt(workspace, 'bubblewrap', () => [...BUBBLEWRAP, 'true'], remedy);
}

async function attempt(
  workspace: Workspace,
  backend: Probe['backend'],
  command: () => Argv,
  remedy: string,
): Promise<Probe> {
  const cause = await whyNotStarting(command, workspace);
  if (!cause) return { backend, ok: true, message: backend };
  const optOut = `printf '\\n[confinement]\\nenabled = false\\n' >> ${shellQuote(join(workspace.home, 'config.toml'))}`;
  const problem = `Tasks run confined, and ${backend} cannot start (${cause}).`;
  return { backend, ok: false, message: `${problem} ${remedy} | Or run tasks unconfined for good: ${optOut}` };
}
