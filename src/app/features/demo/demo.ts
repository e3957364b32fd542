import { cp, mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { ifMissing } from '../../../engine/platform/errors.ts';
import { openGit } from '../../../engine/platform/git.ts';
import { installedPath } from '../../../engine/platform/install.ts';
import type { Argv } from '../../../engine/platform/process.ts';
import { atDeath } from '../../../engine/platform/tether.ts';
import { openWorkspace, type Workspace } from '../../../engine/platform/workspace.ts';
import { Session } from '../../../engine/session/session.ts';
import { POLICIES } from '../../../engine/session/turn-policy.ts';
import { findChecks } from '../../../engine/verify/detect.ts';
import { recordTrust } from '../../../engine/verify/trust.ts';
import { createWorktree } from '../../../engine/worktrees/create.ts';
import { narrate } from '../../cli/narrate.ts';
import { currentTheme } from '../../panel/themes.ts';
import { terminalSize } from '../../sessions/attachment.ts';
import { requireTerminal, runClient } from '../../sessions/client.ts';
import { findSession, listSessions } from '../../sessions/records.ts';
import { startSession } from '../../sessions/start.ts';
import { stopSession } from '../../sessions/stop.ts';
import type { Handler } from '../types.ts';
import { PROJECT, SESSIONS } from './script.ts';

/** Two sessions in a scratch project with a scratch home. Without a terminal, they run headless, one after the other. */
export const demo: Handler = async ({ workspace: user, print }) => {
  const scratch = await realpath(await mkdtemp(join(tmpdir(), 'reckoner-demo-')));
  const keep = atDeath(['rm', '-rf', '--', scratch]);
  try {
    const workspace = await setUp(scratch, user);
    if (process.stdin.isTTY && process.stdout.isTTY) await playOnScreen(workspace);
    else
      for (const [at, { prompt }] of SESSIONS.entries())
        await playHeadless(workspace, agentFor(at, workspace), prompt, print);
    return { text: 'That was the real loop around a scripted agent. Now run yours: reckoner -- pi' };
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
    keep();
  }
};

function agentFor(at: number, { settings }: Workspace): Argv {
  return [process.execPath, installedPath('dist/demo-agent.js'), String(at), settings.keys.leader[0] ?? 'the leader'];
}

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

/** The sessions end with the demo, however it ends. */
async function playOnScreen(workspace: Workspace): Promise<void> {
  const { home, settings } = workspace;
  const quiet = { signal: new AbortController().signal, report() {} };
  const releases: (() => void)[] = [];
  requireTerminal();
  try {
    const ids: string[] = [];
    for (const [at, { name }] of SESSIONS.entries()) {
      const { workspace: own } = await createWorktree(workspace, { names: [name], ...quiet });
      const order = { workspace: { ...own, settings }, name, command: agentFor(at, workspace), agentName: 'demo' };
      ids.push((await startSession({ ...order, size: terminalSize() })).id);
      releases.push(atDeath(['kill', '-KILL', String(findSession(home, name).pid)]));
    }
    await runClient(workspace, ids[0] ?? '');
  } finally {
    await Promise.all(listSessions(home).map((session) => stopSession(workspace, session, true)));
    for (const release of releases) release();
  }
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
