import { SetupError } from '../../engine/platform/errors.ts';
import type { Workspace } from '../../engine/platform/workspace.ts';
import { ask, eventually } from './ask.ts';
import type { SessionRecord } from './records.ts';
import { forgetSession, isRunning } from './records.ts';
import { retire } from './retire.ts';

/** Longer than the agent has to exit, and the session to take its last checkpoint. */
const PATIENCE_MS = 30_000;

/** Resolves once its process has gone. Unless it is `restarting` or has unlanded work, it also leaves the list. */
export async function stopSession({ home, env }: Workspace, record: SessionRecord, restarting = false): Promise<void> {
  const { id, name, pid } = record;
  const refusal = ask(home, id, { type: 'stop', restarting }).then(() => new Promise<never>(() => {}));
  if (!(await Promise.race([eventually(() => !isRunning(home, id), PATIENCE_MS), refusal]))) {
    throw new SetupError(`${name} does not answer. End its process: kill -KILL ${pid}`);
  }
  if (!restarting && !(await retire(home, record, env, false))) forgetSession(home, id);
}
