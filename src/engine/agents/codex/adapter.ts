import type { AgentAdapter, Launch, LaunchContext, OutputFacts } from '../adapter.ts';
import { splitCommand } from '../command-line.ts';
import { ALLOW_TOOL, COMMON, type Dialect, GRANT_PERMISSION, HOOK_TIMEOUT_S } from '../hooks/dialect.ts';
import { mcpServer, runScript, serveHooks, writeHookScript } from '../hooks/http-server.ts';
import { trustFlags } from './trust.ts';

interface TranscriptLine {
  readonly payload?: {
    readonly info?: {
      readonly last_token_usage?: { input_tokens: number; output_tokens: number; total_tokens: number };
      readonly model_context_window?: number;
    };
  };
}

const dialect: Dialect = {
  ...COMMON,
  events: { ...COMMON.events, PermissionRequest: 'permission', Interrupt: 'interrupt' },
  readUsage({ payload }: TranscriptLine) {
    const { last_token_usage: last, model_context_window: contextWindow } = payload?.info ?? {};
    const request = { inputTokens: last?.input_tokens, outputTokens: last?.output_tokens };
    return last && { contextTokens: last.total_tokens, contextWindow, ...request };
  },
  rewrite: (updatedInput) => ({ hookSpecificOutput: { ...ALLOW_TOOL.hookSpecificOutput, updatedInput } }),
  approval: { at: 'permission', answer: GRANT_PERMISSION },
};

/** Codex trusts a hook by the hash of its text, so the text is constant and the script is named by a variable. */
const HOOK_FLAGS = Object.keys(dialect.events).flatMap((event) => {
  // This one is answered at once, and must not hold up an Esc.
  const timeout = event === 'Interrupt' ? 3 : HOOK_TIMEOUT_S;
  // Codex would keep only 2,500 tokens of what these say. The memory has a budget of its own.
  const unlimited = event === 'UserPromptSubmit' || event === 'PostToolUse' ? ',additionalContextLimit=0' : '';
  return [
    '-c',
    `hooks.${event}=[{hooks=[{type="command",command='${runScript('"$RECKONER_HOOK"')}',timeout=${timeout}${unlimited}}]}]`,
  ];
});

/** Codex drops the `-c` flags before a subcommand if any follow it, so the user's are moved up to join ours. */
async function withHooks(context: LaunchContext, args: readonly string[]): Promise<Launch> {
  const { program } = splitCommand(context.command);
  const { command, args: relay } = mcpServer(context);
  const mcp = `mcp_servers.reckoner={command=${JSON.stringify(command)},args=${JSON.stringify(relay)},tool_timeout_sec=180}`;
  const flags = [...HOOK_FLAGS, ...(await trustFlags(program, HOOK_FLAGS, context.workspace)), '-c', mcp];
  const isFlag = (word?: string): boolean => word === '-c' || word === '--config';
  const isSetting = (word: string, at: number): boolean =>
    isFlag(word) || isFlag(args[at - 1]) || word.startsWith('--config=');
  const [settings, rest] = [args.filter(isSetting), args.filter((word, at) => !isSetting(word, at))];
  return { command: [...program, ...flags, ...settings, ...rest], env: { RECKONER_HOOK: writeHookScript(context) } };
}

interface OutputLine {
  readonly type: string;
  readonly thread_id?: string;
  readonly item?: { readonly type: string; readonly text?: string };
  readonly error?: { readonly message: string };
}

function readOutput({ type, thread_id: session, item, error }: OutputLine): OutputFacts {
  if (type === 'item.completed' && item?.type === 'agent_message') return { message: item.text };
  return { session, error: type === 'turn.failed' ? error?.message : undefined };
}

export const adapter: AgentAdapter = {
  name: 'codex',
  launch: (context) => withHooks(context, splitCommand(context.command).args),
  async headless(context, { prompt: input, access, session }) {
    const { program, args } = splitCommand(context.command);
    const exec = ['exec', '--json', '--skip-git-repo-check', ...args.filter((word) => word !== 'exec')];
    if (access === 'read-only')
      return { command: [...program, ...exec, '-s', 'read-only', '--ephemeral', '-'], env: {}, input };
    if (access === 'unattended') exec.push('-c', 'mcp_servers.reckoner.default_tools_approval_mode="approve"');
    if (access === 'unattended' && !args.some((word) => /^(-s$|--sandbox|--dangerously-bypass-app)/.test(word))) {
      // Codex's own sandbox cannot start inside Reckoner's.
      exec.push('-s', context.workspace.confine ? 'danger-full-access' : 'workspace-write');
    }
    return { ...(await withHooks(context, [...exec, ...(session ? ['resume', session] : []), '-'])), input };
  },
  readOutput,
  listen: (context, host) => serveHooks(dialect, context, host),
};
