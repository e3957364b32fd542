import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { installedPath } from '../../platform/install.ts';
import { wellFormedJson } from '../../platform/json.ts';
import { findProgram } from '../../platform/programs.ts';
import { shellQuote } from '../../platform/text.ts';
import type { HookLink, LaunchContext } from '../adapter.ts';
import type { AgentHost } from '../host.ts';
import type { Dialect, HookInput } from './dialect.ts';
import { rewritingOf } from './rewriting.ts';
import { listenOn } from './socket-server.ts';
import { HookTranslator } from './translator.ts';

const relay = (): string => installedPath('dist/plugins/relay/index.mjs');

/** Writes a file for this launch, as JSON unless it is text, and returns its path. */
export function writeLaunchFile({ runtimeDir }: LaunchContext, name: string, content: string | object): string {
  const path = join(runtimeDir, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}

/**
 * Writes the script that a hook runs: it posts its stdin to the private socket and prints the answer. curl starts
 * several times faster than Node.
 */
export function writeHookScript(context: LaunchContext): string {
  const socket = join(context.runtimeDir, 'hooks');
  const curl = findProgram('curl', context.workspace.env);
  const post = curl
    ? [
        curl,
        '-qsf',
        '--noproxy',
        '*',
        '-H',
        'Expect:',
        '--data-binary',
        '@-',
        '--unix-socket',
        socket,
        'http://localhost/',
      ]
    : [process.execPath, relay(), 'post', socket];
  const ready = shellQuote(`${socket}.ready`);
  const script = [
    // The agent is started before the cockpit listens. If that never happens, only the first hook waits.
    `n=0; while [ ! -e ${ready} ] && [ $((n += 1)) -le 200 ]; do sleep 0.05; done; : > ${ready}`,
    `exec ${post.map(shellQuote).join(' ')}`,
  ];
  return writeLaunchFile(context, 'hook.sh', `${script.join('\n')}\n`);
}

/** If Reckoner or its script is gone, the hook still succeeds, and the agent goes on. `script` is shell text. */
export const runScript = (script: string): string => `sh ${script} 2>/dev/null || true`;

/** The command line of a hook. */
export const hookCommand = (context: LaunchContext): string => runScript(shellQuote(writeHookScript(context)));

/** The MCP server to give the agent: a relay from its stdio to the private socket. */
export function mcpServer({ runtimeDir }: LaunchContext): { command: string; args: string[] } {
  return { command: process.execPath, args: [relay(), 'pipe', join(runtimeDir, 'mcp')] };
}

/** Serves hooks that start a process for each event, and the MCP relay. */
export async function serveHooks(dialect: Dialect, context: LaunchContext, host: AgentHost): Promise<HookLink> {
  const translator = new HookTranslator(dialect, host, rewritingOf(context));

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<object> {
    const given = (await json(request)) as HookInput;
    if (!Object.hasOwn(dialect.events, given.hook_event_name)) {
      translator.usage(dialect.readUsage(given as never) ?? {});
      return {};
    }
    // There is no connection that stays open, so each call is the only sign that the hooks still work.
    host.report({ type: 'hooks', state: 'connected' });
    const input = dialect.adapt ? dialect.adapt(given as never) : given;
    if (!input) return {};
    // Esc ends a stop hook that is still waiting for the checks.
    if (dialect.events[input.hook_event_name] === 'stop') {
      response.on('close', () => response.writableEnded || host.interrupt());
    }
    return translator.answer(input);
  }

  const http = createHttpServer((request, response) => {
    answer(request, response).then(
      (output) => response.end(wellFormedJson(output)),
      () => response.writeHead(400).end(),
    );
  });
  const mcp = createServer((socket) => (host.tools?.serve ? host.tools.serve(socket) : socket.end()));
  const listeners = await Promise.all([
    listenOn(http, join(context.runtimeDir, 'hooks')),
    listenOn(mcp, join(context.runtimeDir, 'mcp')),
  ]);
  writeLaunchFile(context, 'hooks.ready', '');
  return {
    send: () => false,
    async mend() {
      await Promise.all(listeners.map((listener) => listener.mend()));
      writeLaunchFile(context, 'hooks.ready', '');
    },
    async dispose() {
      await Promise.all(listeners.map((listener) => listener.dispose()));
    },
  };
}
