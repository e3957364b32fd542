import { dirname } from 'node:path';
import type { AgentAdapter, LaunchContext, OutputFacts } from '../adapter.ts';
import { splitCommand } from '../command-line.ts';
import { HOOK_TIMEOUT_S, hookTable } from '../hooks/dialect.ts';
import { hookCommand, mcpServer, serveHooks, writeLaunchFile } from '../hooks/http-server.ts';
import { dialect, type SessionEvent } from './dialect.ts';

/** Each flag is joined to its value, since some would otherwise swallow the words that follow. */
function hookFlags(context: LaunchContext): string[] {
  writeLaunchFile(context, 'plugin/.claude-plugin/plugin.json', { name: 'reckoner' });
  const hooks = writeLaunchFile(context, 'plugin/hooks/hooks.json', {
    hooks: hookTable(dialect, hookCommand(context), HOOK_TIMEOUT_S),
  });
  const mcp = writeLaunchFile(context, 'mcp.json', { mcpServers: { reckoner: mcpServer(context) } });
  return [`--plugin-dir=${dirname(dirname(hooks))}`, `--additional-mcp-config=@${mcp}`];
}

function readOutput({ type, data, sessionId: session, agentId }: SessionEvent): OutputFacts {
  if (agentId) return {};
  if (type === 'assistant.message') return { message: data?.content };
  return { session, error: type === 'session.error' ? data?.message : undefined };
}

const UNATTENDED = ['--allow-all', '--no-ask-user'];
const READ_ONLY = ['--available-tools=view,grep,rg,glob', '--disable-builtin-mcps'];

export const adapter: AgentAdapter = {
  name: 'copilot',
  async launch(context) {
    const { program, args } = splitCommand(context.command);
    return { command: [...program, ...hookFlags(context), ...args], env: {} };
  },
  async headless(context, { prompt: input, access, session }) {
    const { program, args } = splitCommand(context.command);
    const flags = access === 'read-only' ? [...READ_ONLY] : hookFlags(context);
    if (access === 'unattended') flags.push(...UNATTENDED);
    if (session) flags.push(`--resume=${session}`);
    return { command: [...program, ...flags, ...args, '--output-format=json'], env: {}, input };
  },
  readOutput,
  listen: (context, host) => serveHooks(dialect, context, host),
};
