import { dirname, join } from 'node:path';
import stripJsonComments from 'strip-json-comments';
import { SetupError } from '../../platform/errors.ts';
import { readText } from '../../platform/files.ts';
import { parseJson } from '../../platform/json.ts';
import type { Env } from '../../platform/process.ts';
import type { AgentAdapter, LaunchContext } from '../adapter.ts';
import { readOutput } from '../claude/output.ts';
import { splitCommand, takeOption } from '../command-line.ts';
import { HOOK_TIMEOUT_S, hookTable } from '../hooks/dialect.ts';
import { hookCommand, mcpServer, serveHooks, writeLaunchFile } from '../hooks/http-server.ts';
import { dialect } from './dialect.ts';

interface Defaults {
  readonly hooks?: Record<string, { readonly hooks?: readonly { readonly name?: string }[] }[]>;
  readonly mcpServers?: object;
}

/** The machine's own defaults, if it has any. Reckoner's file takes their place, so it repeats them. */
function systemDefaults(env: Env): Defaults {
  const usual = process.platform === 'darwin' ? '/Library/Application Support/QwenCode' : '/etc/qwen-code';
  const folder = env.QWEN_CODE_SYSTEM_SETTINGS_PATH ? dirname(env.QWEN_CODE_SYSTEM_SETTINGS_PATH) : usual;
  const path = env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || join(folder, 'system-defaults.json');
  const defaults = parseJson(stripJsonComments(readText(path) ?? '').trim() || '{}');
  if (!defaults) throw new SetupError(`Qwen Code's defaults are not JSON: ${path}. Mend the file, or remove it.`);
  return defaults;
}

/** The defaults are the lowest layer of Qwen Code's settings, and the hooks of all layers run. */
function hookEnv(context: LaunchContext): Env {
  const theirs = systemDefaults(context.workspace.env);
  // Qwen Code sets this variable in its shells, so one that is started from them stays out of this session.
  const hook = `[ -n "$QWEN_CODE" ] || ${hookCommand(context)}`;
  const hooks = { ...theirs.hooks };
  // From 1000 on, a timeout is in milliseconds.
  for (const [event, ours] of Object.entries(hookTable(dialect, hook, HOOK_TIMEOUT_S * 1000, { name: 'reckoner' }))) {
    // The variable may name the file of another session, whose agent started this one.
    const others = hooks[event]?.filter((group) => group.hooks?.[0]?.name !== 'reckoner') ?? [];
    hooks[event] = [...others, ...ours];
  }
  const mcpServers = { ...theirs.mcpServers, reckoner: mcpServer(context) };
  const defaults = writeLaunchFile(context, 'defaults.json', { ...theirs, hooks, mcpServers });
  return { QWEN_CODE_SYSTEM_DEFAULTS_PATH: defaults, QWEN_CODE: '' };
}

/** With nobody to ask, this mode offers no tool that writes. */
const READ_ONLY = ['--approval-mode=default', '--chat-recording=false'];

export const adapter: AgentAdapter = {
  name: 'qwen',
  launch: async (context) => ({ command: context.command, env: hookEnv(context) }),
  async headless(context, { prompt: input, access, session }) {
    const { program, args } = splitCommand(context.command);
    const flags = [...args, '--output-format=stream-json', ...(session ? [`--resume=${session}`] : [])];
    if (access === 'read-only') return { command: [...program, ...flags, ...READ_ONLY], env: {}, input };
    const chosen = takeOption(args, '--approval-mode').value || args.includes('-y') || args.includes('--yolo');
    if (access === 'unattended' && !chosen) flags.push('--approval-mode=yolo');
    return { command: [...program, ...flags], env: hookEnv(context), input };
  },
  readOutput,
  listen: (context, host) => serveHooks(dialect, context, host),
};
