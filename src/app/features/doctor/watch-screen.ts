import { rmSync, unwatchFile, watchFile } from 'node:fs';
import { basename } from 'node:path';
import { defaultAgent } from '../../../engine/agents/default-agent.ts';
import { createRuntimeDir, findAdapter } from '../../../engine/agents/registry.ts';
import { ScreenReader } from '../../../engine/agents/screen/reader.ts';
import { rulesFor, screenName } from '../../../engine/agents/screen/rules.ts';
import { messageOf } from '../../../engine/platform/errors.ts';
import { AGENT_VARIABLE } from '../../../engine/platform/presence.ts';
import { requireProgram } from '../../../engine/platform/programs.ts';
import { settingsFiles } from '../../../engine/platform/settings/files.ts';
import { loadSettings } from '../../../engine/platform/settings/load.ts';
import { clip, oneLine } from '../../../engine/platform/text.ts';
import { AgentPty } from '../../../engine/terminal/agent-pty.ts';
import { detectDepth } from '../../../engine/terminal/colour.ts';
import { EmbeddedTerminal } from '../../../engine/terminal/embedded.ts';
import type { Size } from '../../../engine/terminal/geometry.ts';
import { HostTerminal } from '../../../engine/terminal/host-terminal.ts';
import { KeyReader } from '../../../engine/terminal/key-reader.ts';
import { canonicalName } from '../../../engine/terminal/keys.ts';
import { Palette } from '../../../engine/terminal/palette.ts';
import { lastWords } from '../../../engine/terminal/screen-text.ts';
import { Ending } from '../../cockpit/ending.ts';
import { Sampler } from '../../cockpit/sampler.ts';
import { isTyping } from '../../cockpit/typing.ts';
import { terminalSize } from '../../sessions/attachment.ts';
import { requireTerminal } from '../../sessions/client.ts';
import type { Handler } from '../types.ts';
import { describeReading } from './describe-reading.ts';

const FOOTER_ROWS = 4;
/** How often the settings are looked at for a change. */
const RELOAD_MS = 300;

const agentShare = ({ cols, rows }: Size): Size => ({ cols, rows: Math.max(1, rows - FOOTER_ROWS) });

/** Runs an agent with no hooks and no loop, over a footer that shows what the rules read. */
export const watchScreen: Handler = async ({ workspace, options, agent: given }) => {
  const { cwd, env, home, userHome, project } = workspace;
  const command = given ?? defaultAgent(workspace);
  requireProgram(command, env);
  const agentName = (await findAdapter(command, options.agent as string | undefined))?.name;
  requireTerminal();
  const [config] = settingsFiles(home, project.root);
  const leaders = workspace.settings.keys.leader.map(canonicalName);
  let { settings } = workspace;
  let screenReader = new ScreenReader(rulesFor(settings, command, agentName));
  let problem: string | undefined;

  const host = new HostTerminal(terminalSize(), env);
  const runtimeDir = createRuntimeDir();
  const size = agentShare(host.size);
  const agent = new AgentPty({ command, cwd, env: { ...env, [AGENT_VARIABLE]: '1' }, size, runtimeDir });
  const ending = new Ending(agent);
  const palette = new Palette(detectDepth(env), Boolean(env.NO_COLOR));
  const terminal = new EmbeddedTerminal(host, agent, { size, scrollback: 0, mouse: 'agent', palette });

  const sampler = new Sampler(terminal, (screen) => {
    const { cols } = host.size;
    const table = `[screens.${screenName(settings, command, agentName)}]`;
    const help = `${leaders[0]} leaves · nothing is checkpointed · save ${table} in ${config.replace(userHome, '~')} to try it`;
    const rows = [...describeReading(screenReader.rules, screen, screenReader.read(screen)), oneLine(problem ?? help)];
    const text = rows.map((row, at) => `${at === 0 ? '\x1b[7m' : ''}${clip(` ${row}`, cols).padEnd(cols)}`).join('\n');
    terminal.setLayer('reading', {
      rect: { x: 0, y: agentShare(host.size).rows, cols, rows: FOOTER_ROWS },
      z: 1,
      text,
    });
  });
  const reader = new KeyReader((keys) => {
    for (const key of keys) {
      if (key.name === 'report') terminal.hear(key.raw);
      else if (leaders.includes(key.name)) ending.begin('quit');
      else if (key.name !== 'ctrl+z') {
        if (isTyping(key)) screenReader.typed([key.name]);
        terminal.send([key]);
      }
    }
  });
  const resize = (): void => {
    host.size = terminalSize();
    terminal.redraw();
    terminal.resizeAgent(agentShare(host.size));
    sampler.take();
  };
  watchFile(config, { interval: RELOAD_MS }, () => {
    try {
      settings = loadSettings(home, project.root);
      screenReader = new ScreenReader(rulesFor(settings, command, agentName));
      problem = undefined;
    } catch (error) {
      problem = messageOf(error).replace(config, basename(config));
    }
    sampler.take();
  });
  // There is no session to come back to, so an agent that stops itself goes straight on.
  process.on('SIGTSTP', () => agent.wake()).on('SIGWINCH', resize);
  process.stdin.setRawMode(true).on('data', (bytes) => reader.read(bytes));
  try {
    host.enter(process.stdout);
    terminal.setTube(undefined);
    terminal.start();
    sampler.take();
    const exitCode = await agent.exited;
    return { text: '', exitCode: ending.reason === 'quit' ? 0 : exitCode };
  } finally {
    for (const part of [reader, sampler, terminal]) part.dispose();
    unwatchFile(config);
    ending.sweep();
    host.leave();
    process.stdin.setRawMode(false).pause();
    process.stdout.write(lastWords(terminal.screen, palette));
    rmSync(runtimeDir, { recursive: true, force: true });
  }
};
