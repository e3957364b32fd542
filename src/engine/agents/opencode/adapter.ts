import { pathToFileURL } from 'node:url';
import { SetupError } from '../../platform/errors.ts';
import { installedPath } from '../../platform/install.ts';
import type { Env } from '../../platform/process.ts';
import type { AgentAdapter, LaunchContext, OutputFacts } from '../adapter.ts';
import { splitCommand } from '../command-line.ts';
import { serveSocket, socketEnv } from '../hooks/socket-server.ts';
import { BORROWED_VARIABLE } from './api.ts';

const READER = {
  mode: 'primary',
  permission: { '*': 'deny', grep: 'allow', glob: 'allow', read: { '*': 'allow', '*.env': 'deny', '*.env.*': 'deny' } },
};

interface Config {
  readonly plugin?: readonly unknown[];
  readonly agent?: object;
}

/** opencode lays this variable over its files, so the user's plugins and providers stay. */
function configEnv({ workspace: { env } }: LaunchContext, add: (theirs: Config) => Config): Env {
  try {
    const theirs = JSON.parse(env.OPENCODE_CONFIG_CONTENT || '{}') as Config;
    return { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...theirs, ...add(theirs) }) };
  } catch {
    throw new SetupError('OPENCODE_CONFIG_CONTENT is not plain JSON. Remove its comments and trailing commas.');
  }
}

function pluginEnv(context: LaunchContext): Env {
  const url = pathToFileURL(installedPath('dist/plugins/opencode/index.mjs')).href;
  // With any plugin, opencode's start waits for an npm install, which retries for over a minute when offline.
  const retries = 'npm_config_fetch_retries';
  const impatient = context.workspace.env[retries] ? {} : { [retries]: '0', [BORROWED_VARIABLE]: retries };
  const config = configEnv(context, ({ plugin = [] }) => ({ plugin: [...new Set([...plugin, url])] }));
  return { ...socketEnv(context), ...impatient, ...config };
}

interface OutputLine {
  readonly type: string;
  readonly sessionID?: string;
  readonly part?: {
    readonly text?: string;
    readonly cost?: number;
    readonly tool?: string;
    readonly state?: { readonly error?: string };
  };
  readonly error?: { readonly name: string; readonly data?: { readonly message?: string } };
}

function readOutput({ type, sessionID: session, part, error }: OutputLine): OutputFacts {
  if (type === 'text') return { session, message: part?.text };
  if (type === 'step_finish') return { session, costUsd: part?.cost };
  if (part?.tool && part.state?.error?.includes('rejected permission')) return { session, refused: [part.tool] };
  return { session, error: error?.data?.message ?? error?.name };
}

export const adapter: AgentAdapter = {
  name: 'opencode',
  complete: true,
  launch: async (context) => ({ command: context.command, env: pluginEnv(context) }),
  async headless(context, { prompt: input, access, session }) {
    const { program, args } = splitCommand(context.command);
    const flags = [...args.filter((word) => word !== 'run'), '--format', 'json'];
    if (access === 'read-only') {
      const env = configEnv(context, ({ agent }) => ({ agent: { ...agent, reckoner: READER } }));
      return { command: [...program, 'run', ...flags, '--agent', 'reckoner', '--title', 'Reckoner'], env, input };
    }
    if (access === 'unattended') flags.push('--auto');
    if (session) flags.push('--session', session);
    return { command: [...program, 'run', ...flags], env: pluginEnv(context), input };
  },
  readOutput,
  listen: serveSocket,
};
