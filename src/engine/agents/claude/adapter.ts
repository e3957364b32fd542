import { dirname } from 'node:path';
import type { AgentAdapter, LaunchContext, OutputFacts } from '../adapter.ts';
import { splitCommand, takeOption } from '../command-line.ts';
import { COMMON, type Dialect, HOOK_TIMEOUT_S, hookTable } from '../hooks/dialect.ts';
import { hookCommand, mcpServer, serveHooks, writeLaunchFile } from '../hooks/http-server.ts';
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

const dialect: Dialect = {
  ...COMMON,
  events: { ...COMMON.events, PostToolUseFailure: 'tool-failed', StopFailure: 'error' },
  approval: {
    at: 'before-tool',
    answer: { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } },
  },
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

/** Each flag is joined to its value, since some would otherwise swallow a prompt that follows. */
function hookFlags(context: LaunchContext, hook: string): string[] {
  writeLaunchFile(context, 'plugin/.claude-plugin/plugin.json', { name: 'reckoner' });
  const hooks = writeLaunchFile(context, 'plugin/hooks/hooks.json', {
    hooks: hookTable(dialect, hook, HOOK_TIMEOUT_S),
  });
  const mcp = writeLaunchFile(context, 'mcp.json', { mcpServers: { reckoner: mcpServer(context) } });
  return [`--plugin-dir=${dirname(dirname(hooks))}`, `--mcp-config=${mcp}`];
}

interface OutputLine {
  readonly type: string;
  readonly subtype?: string;
  readonly session_id?: string;
  readonly parent_tool_use_id?: string | null;
  readonly message?: { readonly content: readonly { readonly text?: string }[] };
  readonly is_error?: boolean;
  readonly result?: string;
  readonly total_cost_usd?: number;
  readonly permission_denials?: readonly { readonly tool_name: string }[];
}

function readOutput(line: OutputLine): OutputFacts {
  if (line.type === 'assistant' && !line.parent_tool_use_id) {
    return { message: line.message?.content.map(({ text = '' }) => text).join('') };
  }
  if (line.type !== 'result') return {};
  const refused = line.permission_denials?.map(({ tool_name }) => tool_name);
  const error = line.is_error ? (line.result ?? line.subtype) : undefined;
  return { session: line.session_id, sessionCostUsd: line.total_cost_usd, error, refused };
}

/** Unlike `bypassPermissions`, these also work as root and leave the user's deny rules in force. */
const UNATTENDED = ['--permission-mode=acceptEdits', '--allowedTools=Bash,WebFetch,WebSearch,mcp__reckoner'];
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
    const flags = access === 'read-only' ? [...READ_ONLY] : hookFlags(context, hookCommand(context));
    if (access === 'unattended') flags.push(...UNATTENDED);
    const output = ['-p', '--output-format=stream-json', '--verbose', ...(session ? [`--resume=${session}`] : [])];
    return { command: [...program, ...flags, ...args, ...output], env: {}, input: prompt };
  },
  readOutput,
  listen: (context, host) => serveHooks(dialect, context, host),
};
