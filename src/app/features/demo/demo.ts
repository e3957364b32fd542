import { cp, mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { ifMissing } from '../../../engine/platform/errors.ts';
import { openGit } from '../../../engine/platform/git.ts';
import { installedPath } from '../../../engine/platform/install.ts';
import type { Argv } from '../../../engine/platform/process.ts';
import { openWorkspace, type Workspace } from '../../../engine/platform/workspace.ts';
import { Session } from '../../../engine/session/session.ts';
import { POLICIES } from '../../../engine/session/turn-policy.ts';
import { findChecks } from '../../../engine/verify/detect.ts';
import { recordTrust } from '../../../engine/verify/trust.ts';
import { narrate } from '../../cli/narrate.ts';
import { currentTheme } from '../../panel/themes.ts';
import { eventually } from '../../sessions/ask.ts';
import { runClient, startHere } from '../../sessions/client.ts';
import { isRunning } from '../../sessions/records.ts';
import type { Handler } from '../types.ts';
import { PROJECT, SESSIONS } from './script.ts';

/** How long a session that was left has to end, before its folder is removed. */
const STOP_MS = 10_000;

/** Two sessions in a scratch project with a scratch home. Without a terminal, they run headless. */
export const demo: Handler = async ({ workspace: user, print }) => {
  const scratch = await realpath(await mkdtemp(join(tmpdir(), 'reckoner-demo-')));
  try {
    const workspace = await setUp(scratch, user);
    for (const [at, { prompt }] of SESSIONS.entries()) {
      const command: Argv = [process.execPath, installedPath('dist/demo-agent.js'), String(at)];
      if (!process.stdin.isTTY || !process.stdout.isTTY) await playHeadless(workspace, command, prompt, print);
      else if (!(await playOnScreen(workspace, command))) break;
    }
    return { text: 'That was the real loop around a scripted agent. Now run yours: reckoner -- pi' };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
};

/** Of the user's own set-up, only the look and the keys carry over. */
async function setUp(scratch: string, user: Workspace): Promise<Workspace> {
  const [root, home] = [join(scratch, 'shop'), join(scratch, 'home')];
  await mkdir(root);
  for (const [name, text] of Object.entries(PROJECT)) await writeFile(join(root, name), text);
  const PATH = [dirname(process.execPath), user.env.PATH].join(delimiter);
  const git = await openGit({ cwd: root, env: user.env, isolated: true });
  await git
    .init(['--initial-branch=main'])
    .addConfig('user.name', 'Demo')
    .addConfig('user.email', 'demo@example.invalid');
  await git.add('.').commit('Open the shop');
  await cp(join(user.home, 'themes'), join(home, 'themes'), { recursive: true }).catch(ifMissing);
  const opened = openWorkspace(root, { ...user.env, PATH, RECKONER_HOME: home });
  recordTrust(opened, findChecks(opened));
  const { keys, footer, tube, reduced_motion, terminal } = user.settings;
  const look = { keys, footer, tube, reduced_motion, terminal, theme: currentTheme(user).name };
  return { ...opened, userHome: scratch, settings: { ...opened.settings, ...look } };
}

/** False if the user left before the end. */
async function playOnScreen(workspace: Workspace, command: Argv): Promise<boolean> {
  const id = await startHere({ workspace, command, agentName: 'demo', ephemeral: true });
  const { exitCode } = await runClient(workspace, id);
  await eventually(() => !isRunning(workspace.home, id), STOP_MS);
  return exitCode === 0;
}

async function playHeadless(
  workspace: Workspace,
  command: Argv,
  prompt: string,
  print: (text: string) => void,
): Promise<void> {
  const session = new Session(workspace, POLICIES.run);
  session.on((event) => print(narrate(event) ?? ''));
  const onOutput = (chunk: Buffer): unknown => process.stdout.write(chunk);
  await session.run({ command, agentName: 'demo', prompt, onOutput }).finally(() => session.dispose());
}
