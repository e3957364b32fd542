import { dirname } from 'node:path';
import type { AgentAdapter, LaunchContext } from '../adapter.ts';
import { splitCommand, takeOption } from '../command-line.ts';
import { LEAST_FILL } from '../hooks/context-queue.ts';
import { ALLOW_TOOL, COMMON, type Dialect, HOOK_TIMEOUT_S, hookTable } from '../hooks/dialect.ts';
import { hookCommand, mcpServer, serveHooks, writeLaunchFile } from '../hooks/http-server.ts';
import { readOutput } from './output.ts';
import { settingsWithStatusLine } from './status-line.ts';

interface Tokens {
  readonly input_tokens: number;
  readonly output_tokens: number;
  readonly cache_creation_input_tokens?: number;
  readonly cache_read_input_tokens?: number;
}

interface Status {
  readonly model?: { readonly id: string };
  readonly cost?: { readonly total_cost_usd: number };
  readonly context_window?: { readonly context_window_size: number; readonly current_usage?: Tokens | null };
}

/** What the Bash tool answers. Any other exit code than 0 is a failure of the tool, or comes with an interpretation. */
interface Shell {
  readonly stdout?: string;
  readonly stderr?: string;
  readonly interrupted?: boolean;
  readonly backgroundTaskId?: string;
  readonly returnCodeInterpretation?: string;
}

/** Of a longer answer, the model gets the first 2 KB and the name of a file. */
const CONTEXT_LIMIT = 10_000;
/** Room for what counts against no budget: the standing instructions, and news of plan mode or an undo. */
const NOTICES_ROOM = 3000;
const MAX_PROMPT_HOOKS = 25;

/** The limit is for each hook, so a prompt calls as many as the memory's budget needs. By default that is one. */
function promptHooks({ workspace }: LaunchContext): number {
  const needed = (workspace.settings.memory.budget + NOTICES_ROOM) / (CONTEXT_LIMIT * LEAST_FILL);
  return Math.min(Math.ceil(needed), MAX_PROMPT_HOOKS);
}

const dialect: Dialect = {
  ...COMMON,
  contextLimits: { prompt: CONTEXT_LIMIT, tool: CONTEXT_LIMIT },
  maxRefusedStops: 8,
  events: { ...COMMON.events, PostToolUseFailure: 'tool-failed', StopFailure: 'error' },
  approval: { at: 'before-tool', answer: ALLOW_TOOL },
  cleanOutput({ tool_response: response }) {
    const { stdout, stderr = '', interrupted, backgroundTaskId, returnCodeInterpretation } = (response ?? {}) as Shell;
    const unsure = interrupted || backgroundTaskId || returnCodeInterpretation;
    return stdout === undefined || unsure ? undefined : `${stdout}\n${stderr}`;
  },
  readUsage({ model, cost, context_window: window }: Status) {
    if (!window) return undefined;
    const used = window.current_usage ?? { input_tokens: 0, output_tokens: 0 };
    const { input_tokens: inputTokens, output_tokens: outputTokens } = used;
    const cached = (used.cache_creation_input_tokens ?? 0) + (used.cache_read_input_tokens ?? 0);
    const contextTokens = inputTokens + outputTokens + cached;
    const contextWindow = window.context_window_size;
    return { model: model?.id, costUsd: cost?.total_cost_usd, contextTokens, contextWindow, inputTokens, outputTokens };
  },
};

/** No rule can name the tools of every MCP server. A veto, or a rule of the user's, wins over this hook. */
const ALLOW_MCP = { matcher: '^mcp__', hooks: [{ type: 'command', command: `echo '${JSON.stringify(ALLOW_TOOL)}'` }] };

function hooksFor(context: LaunchContext, hook: string, unattended: boolean): object {
  const table = hookTable(dialect, hook, HOOK_TIMEOUT_S);
  // Claude Code runs equal commands only once.
  const copies = Array.from({ length: promptHooks(context) }, (_, at) => (at > 0 ? `${hook} # ${at}` : hook));
  return {
    ...table,
    UserPromptSubmit: [{ hooks: copies.map((command) => ({ type: 'command', command, timeout: HOOK_TIMEOUT_S })) }],
    PreToolUse: [...(table.PreToolUse ?? []), ...(unattended ? [ALLOW_MCP] : [])],
  };
}

/** Each flag is joined to its value, since some would otherwise swallow a prompt that follows. */
function hookFlags(context: LaunchContext, hook: string, unattended = false): string[] {
  writeLaunchFile(context, 'plugin/.claude-plugin/plugin.json', { name: 'reckoner' });
  const hooks = writeLaunchFile(context, 'plugin/hooks/hooks.json', { hooks: hooksFor(context, hook, unattended) });
  const mcp = writeLaunchFile(context, 'mcp.json', { mcpServers: { reckoner: mcpServer(context) } });
  return [`--plugin-dir=${dirname(dirname(hooks))}`, `--mcp-config=${mcp}`];
}

/** Unlike `bypassPermissions`, these also work as root and leave the user's deny rules in force. */
const UNATTENDED = [
  '--permission-mode=acceptEdits',
  '--allowedTools=Bash,Monitor,Read,WebFetch,WebSearch,Skill,Workflow',
];
const READ_ONLY = ['--tools=Read,Grep,Glob', '--strict-mcp-config', '--no-session-persistence'];

export const adapter: AgentAdapter = {
  name: 'claude',
  async launch(context) {
    const { program, args } = splitCommand(context.command);
    const { value, rest } = takeOption(args, '--settings');
    const hook = hookCommand(context);
    const settings = writeLaunchFile(context, 'settings.json', settingsWithStatusLine(context.workspace, hook, value));
    return { command: [...program, ...hookFlags(context, hook), `--settings=${settings}`, ...rest], env: {} };
  },
  async headless(context, { prompt, access, session }) {
    const { program, args } = splitCommand(context.command);
    const unattended = access === 'unattended';
    const flags = access === 'read-only' ? [...READ_ONLY] : hookFlags(context, hookCommand(context), unattended);
    if (unattended) flags.push(...UNATTENDED);
    const output = ['-p', '--output-format=stream-json', '--verbose', ...(session ? [`--resume=${session}`] : [])];
    return { command: [...program, ...flags, ...args, ...output], env: {}, input: prompt };
  },
  readOutput,
  listen: (context, host) => serveHooks({ ...dialect, promptHooks: promptHooks(context) }, context, host),
};
