import type { Env } from '../../platform/process.ts';
import type { AgentAdapter, LaunchContext, OutputFacts } from '../adapter.ts';
import { type Dialect, HOOK_TIMEOUT_S, hookTable } from '../hooks/dialect.ts';
import { hookCommand, mcpServer, serveHooks, writeLaunchFile } from '../hooks/http-server.ts';
import { createOverlay, keepSaved, MANIFEST, overlayHome } from './overlay.ts';

/** Gemini CLI reports no window. This is the one that it assumes for its own models. */
const CONTEXT_WINDOW = 1_048_576;

const dialect: Dialect = {
  events: {
    SessionStart: 'session',
    BeforeAgent: 'prompt',
    BeforeTool: 'before-tool',
    AfterTool: 'after-tool',
    AfterAgent: 'stop',
  },
  toolPrefix: 'mcp_reckoner_',
  veto: (reason) => ({ decision: 'deny', reason }),
  rewrite: (input) => ({ hookSpecificOutput: { hookEventName: 'BeforeTool', tool_input: input } }),
  readUsage({ model, tokens }: { model?: string; tokens?: { input: number; output: number; total: number } | null }) {
    if (!tokens) return undefined;
    const request = { inputTokens: tokens.input, outputTokens: tokens.output };
    return { model, contextTokens: tokens.total, contextWindow: CONTEXT_WINDOW, ...request };
  },
  compactsSilently: true,
};

/** A hook cannot approve a call here. Of the lowest priority, so that any rule of the user's wins. */
function policyFor(tools: readonly string[]): string {
  const rule = (name: string): string =>
    `[[rule]]\nmcpName = "reckoner"\ntoolName = "${name}"\ndecision = "allow"\npriority = 0\n`;
  return tools.map(rule).join('\n');
}

function hookEnv(context: LaunchContext): Env {
  createOverlay(context);
  // Gemini sets this variable in its shells, so a Gemini started from one stays out of this session.
  const hook = `[ -n "$GEMINI_CLI" ] || ${hookCommand(context)}`;
  const hooks = hookTable(dialect, hook, HOOK_TIMEOUT_S * 1000, { name: 'reckoner' });
  const manifest = { name: 'reckoner', version: '1.0.0', mcpServers: { reckoner: mcpServer(context) } };
  writeLaunchFile(context, `home/${MANIFEST}`, manifest);
  writeLaunchFile(context, 'home/.gemini/extensions/reckoner/hooks/hooks.json', { hooks });
  return { GEMINI_CLI_HOME: overlayHome(context), GEMINI_CLI: '' };
}

interface OutputLine {
  readonly type: string;
  readonly session_id?: string;
  readonly role?: string;
  readonly content?: string;
  readonly status?: string;
  readonly error?: { readonly message?: string };
}

function readOutput({ type, session_id: session, role, content, status, error }: OutputLine): OutputFacts {
  if (type === 'message' && role === 'assistant') return { delta: content };
  const failed = type === 'result' && status === 'error';
  return { session, pause: true, error: failed ? (error?.message ?? 'the model failed') : undefined };
}

export const adapter: AgentAdapter = {
  name: 'gemini',
  launch: async (context) => ({ command: context.command, env: hookEnv(context) }),
  async headless(context, { prompt: input, access, session }) {
    const command = [
      ...context.command,
      '--output-format=stream-json',
      ...(session ? [`--resume=${session}`] : []),
    ] as const;
    // With nobody to ask, this mode offers no tool that writes. Plan mode would go on to carry out its plan.
    if (access === 'read-only') return { command: [...command, '--approval-mode=default'], env: {}, input };
    const chosen = command.some((word) => /^(-y$|--yolo|--approval-mode)/.test(word));
    const lifted = access === 'unattended' ? ['--skip-trust', ...(chosen ? [] : ['--approval-mode=yolo'])] : [];
    return { command: [...command, ...lifted], env: hookEnv(context), input };
  },
  readOutput,
  async listen(context, host) {
    const local = host.tools?.list().filter(({ kind }) => kind !== 'fetch') ?? [];
    writeLaunchFile(context, 'home/.gemini/policies/reckoner.toml', policyFor(local.map(({ name }) => name)));
    const link = await serveHooks(dialect, context, host);
    const stopKeeping = keepSaved(context);
    return {
      ...link,
      async dispose() {
        await link.dispose();
        stopKeeping();
      },
    };
  },
};
