import { basename } from 'node:path';
import { findAdapter } from '../../engine/agents/registry.ts';
import { backInWorktree, resumeCommand } from '../../engine/agents/resume.ts';
import { FolderKeeper } from '../../engine/platform/folder-keeper.ts';
import { AGENT_VARIABLE } from '../../engine/platform/presence.ts';
import { requireProgram } from '../../engine/platform/programs.ts';
import { AgentPty } from '../../engine/terminal/agent-pty.ts';
import { sessionPaths } from '../sessions/paths.ts';
import type { StartRequest } from '../sessions/wire.ts';
import { ControlServer } from './control-server.ts';
import { layoutFor } from './layout.ts';
import { register } from './registration.ts';
import { followSshAgent } from './ssh-agent.ts';

/** Runs a session until its agent exits. `onReachable` is called with its name, once clients can attach. */
export async function runCockpit(request: StartRequest, onReachable: (name: string) => void): Promise<void> {
  const { id, command, size, plan } = request;
  process.chdir(request.workspace.cwd);
  requireProgram(command, request.workspace.env);
  const adapter = await findAdapter(command, request.agentName);
  const registration = register(request, adapter?.name);
  const { record } = registration;
  const { runtime: runtimeDir, socket } = sessionPaths(request.listedIn, id);
  const server = new ControlServer();
  const env = { ...request.workspace.env, ...followSshAgent(runtimeDir, request.workspace.env), RECKONER_SESSION: id };
  const workspace = { ...request.workspace, env };
  const { cwd, command: again } = backInWorktree(command, adapter?.name, workspace.cwd, record.path);
  const context = { command: resumeCommand(again, adapter?.name, record.conversation), workspace, runtimeDir, plan };

  let agent: AgentPty;
  try {
    await server.listen(socket);
    const launch = (await adapter?.launch(context)) ?? { command: context.command, env: {} };
    onReachable(record.name);
    const options = {
      cwd,
      env: { ...env, [AGENT_VARIABLE]: '1', ...launch.env },
      size: layoutFor(size, workspace.settings.pane).agent,
      runtimeDir,
    };
    agent = new AgentPty({ command: launch.command, ...options });
  } catch (error) {
    registration.leave(request.again !== undefined);
    throw error;
  }
  process.once('exit', () => agent.kill('SIGKILL'));
  const keeper = new FolderKeeper(runtimeDir, [basename(socket)], {
    prepare: registration.renew,
    mend() {
      agent.restorePidFile();
      return server.listen(socket);
    },
    lost: () => console.error(`${runtimeDir} was deleted, so no other terminal can reach this session.`),
  });
  void agent.exited.then(() => keeper.dispose());
  // The emulator loads while the agent starts.
  const { MainThread } = await import('./main-thread.ts');
  await new MainThread(agent, server, registration, { request, record, launch: context }).run();
}
