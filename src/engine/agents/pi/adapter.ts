import { join } from 'node:path';
import { installedPath } from '../../platform/install.ts';
import type { AgentAdapter, Launch, LaunchContext, OutputFacts } from '../adapter.ts';
import { splitCommand } from '../command-line.ts';
import { serveSocket, socketEnv } from '../hooks/socket-server.ts';
import { type PiMessage, textOf } from './api.ts';

/** Flags go last, where pi's subcommands still work, but before any `--`. */
function withFlags({ command }: LaunchContext, ...flags: string[]): Launch['command'] {
  const { program, args } = splitCommand(command);
  return [...program, ...args.toSpliced(args.includes('--') ? args.indexOf('--') : args.length, 0, ...flags)];
}

function withExtension(context: LaunchContext, ...flags: string[]): Launch {
  const extension = installedPath('dist/plugins/pi/index.mjs');
  return { command: withFlags(context, '-e', extension, ...flags), env: socketEnv(context) };
}

function readOutput({ type, id, message }: { type: string; id?: string; message?: PiMessage }): OutputFacts {
  if (type === 'session') return { session: id };
  if (type !== 'message_end' || message?.role !== 'assistant') return {};
  const error = message.stopReason === 'error' ? (message.errorMessage ?? 'the model failed') : undefined;
  return { message: textOf(message), costUsd: message.usage?.cost.total, error };
}

export const adapter: AgentAdapter = {
  name: 'pi',
  complete: true,
  launch: async (context) => withExtension(context),
  async headless(context, { prompt: input, access, session, lasting }) {
    const flags = ['-p', '--mode', 'json'];
    if (access === 'read-only') {
      return { command: withFlags(context, ...flags, '--no-session', '--tools', 'read,grep,find,ls'), env: {}, input };
    }
    if (lasting) flags.push(...(session ? ['--session', session] : []));
    else flags.push('--session-dir', join(context.runtimeDir, 'sessions'), ...(session ? ['--continue'] : []));
    return { ...withExtension(context, ...flags), input };
  },
  readOutput,
  listen: serveSocket,
};
