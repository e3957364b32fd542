import { rmSync } from 'node:fs';
import { isatty } from 'node:tty';
import { createRuntimeDir, findAdapter, requireProgram } from '../../engine/agents/registry.ts';
import { SetupError } from '../../engine/platform/errors.ts';
import { AGENT_VARIABLE } from '../../engine/platform/presence.ts';
import type { Argv } from '../../engine/platform/process.ts';
import type { Workspace } from '../../engine/platform/workspace.ts';
import { AgentPty } from '../../engine/terminal/agent-pty.ts';
import { HostTerminal } from '../../engine/terminal/host-terminal.ts';
import { keepLineSettingsAtExit } from '../../engine/terminal/line-settings.ts';
import { layoutFor, MIN_SIZE } from './layout.ts';
import { TerminalOwner } from './terminal-owner.ts';

export interface CockpitRequest {
  readonly command: Argv;
  readonly agentName?: string;
  readonly plan: boolean;
}

/** Runs the agent full screen, and returns its exit code. */
export async function runCockpit(workspace: Workspace, { command, agentName, plan }: CockpitRequest): Promise<number> {
  requireProgram(command, workspace.env);
  const host = openHost(workspace);
  const adapter = await findAdapter(command, agentName);
  const runtimeDir = createRuntimeDir();
  process.once('exit', () => rmSync(runtimeDir, { recursive: true, force: true }));
  const context = { command, workspace, runtimeDir, plan };
  const launch = (await adapter?.launch(context)) ?? { command, env: {} };

  const { size } = host;
  const env = { ...workspace.env, [AGENT_VARIABLE]: '1', ...launch.env };
  const agent = new AgentPty({
    command: launch.command,
    cwd: workspace.cwd,
    env,
    size: layoutFor(size).agent,
    runtimeDir,
  });
  const owner = new TerminalOwner(host, agent);
  // The emulator loads while the agent starts.
  const { MainThread } = await import('./main-thread.ts');
  const code = await new MainThread(host, agent, owner, {
    launch: context,
    agentName: adapter?.name,
    plan,
    size,
  }).run();
  if (!isatty(0)) keepLineSettingsAtExit();
  return code;
}

function openHost({ env }: Workspace): HostTerminal {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new SetupError('The cockpit needs a terminal. In a script, use: reckoner run --prompt TEXT -- AGENT');
  }
  const host = new HostTerminal(process.stdin, process.stdout, env);
  const { cols, rows } = host.size;
  if (cols < MIN_SIZE.cols || rows < MIN_SIZE.rows) {
    throw new SetupError(`The window is ${cols}×${rows}. Make it at least ${MIN_SIZE.cols}×${MIN_SIZE.rows}.`);
  }
  return host;
}
