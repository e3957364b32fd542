import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { wellFormedJson } from '../../platform/json.ts';
import { onLines } from '../../platform/lines.ts';
import type { Env } from '../../platform/process.ts';
import type { HookLink, LaunchContext } from '../adapter.ts';
import type { AgentHost } from '../host.ts';
import { describeCall, UNREADABLE_CALL } from '../tool-calls.ts';
import { rewritingOf } from './rewriting.ts';
import { type HookMessage, type HookMethods, type HookRequest, SOCKET_VARIABLE } from './socket-protocol.ts';

/** A plugin is loaded afresh for a new session, or on a reload. */
const RECONNECT_MS = 2000;

const socketPath = ({ runtimeDir }: LaunchContext): string => join(runtimeDir, 'hooks');

export function socketEnv(context: LaunchContext): Env {
  return { [SOCKET_VARIABLE]: socketPath(context) };
}

/** Listens on a socket file. Mending keeps the connections that are open, and disposing ends them. */
export async function listenOn(server: Server, path: string): Promise<Pick<HookLink, 'mend' | 'dispose'>> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
  });
  await once(server.listen(path), 'listening');
  return {
    async mend() {
      if (!existsSync(path)) await once(server.close().listen(path), 'listening');
    },
    async dispose() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}

/** Serves a plugin that keeps one connection open. */
export async function serveSocket(context: LaunchContext, host: AgentHost): Promise<HookLink> {
  /** The connections of the session's own agent, with its process id. */
  const members = new Map<Socket, number>();
  const calls = new Map<string, AbortController>();
  const rewriting = rewritingOf(context);
  let route = '';
  let disposed = false;
  const write = (socket: Socket, message: HookMessage): boolean => socket.write(`${wellFormedJson(message)}\n`);

  const reportIfLost = (): void => {
    if (members.size === 0 && !disposed) host.report({ type: 'hooks', state: 'lost' });
  };

  const methodsFor = (socket: Socket): HookMethods => ({
    hello({ pid }) {
      if ([...members.values()].some((member) => member !== pid)) return undefined;
      members.set(socket, pid);
      host.report({ type: 'hooks', state: 'connected' });
      if (route) write(socket, { route });
      return { tools: host.tools?.list() ?? [], commands: host.commands?.list() ?? [] };
    },
    turnStart: (start) => host.turnStart(start),
    toolStart: (call) => host.toolStart(call),
    async toolCall({ id, name, input, cwd, own }) {
      const tool = own ? host.tools?.list().find((each) => each.name === name) : undefined;
      try {
        const call = describeCall(id, name, input, cwd, tool && (tool.kind ?? 'other'));
        return await host.toolStart(call, () => rewriting(name, input));
      } catch {
        return { veto: UNREADABLE_CALL };
      }
    },
    toolEnd: (end) => host.toolEnd(end),
    turnEnd: (end) => host.turnEnd(end),
    report: (event) => host.report(event),
    cancelTool: (id) => calls.get(id)?.abort(new Error('The user interrupted it.')),
    callTool({ id, name, input }) {
      const cancel = new AbortController();
      calls.set(id, cancel);
      return host.tools?.call(name, input, cancel.signal).finally(() => calls.delete(id));
    },
    runCommand: (line) => host.commands?.run(line),
  });

  const server = createServer((socket) => {
    const methods = methodsFor(socket);
    const answer = async (line: string): Promise<void> => {
      const { id, method, argument } = JSON.parse(line) as HookRequest;
      const result = method === 'hello' || members.has(socket) ? await methods[method](argument as never) : undefined;
      if (id !== undefined) write(socket, { id, result });
    };
    onLines(socket, (line) => void answer(line).catch(() => socket.destroy()));
    socket.on('close', () => {
      if (members.delete(socket)) setTimeout(reportIfLost, RECONNECT_MS).unref();
    });
  });
  const listener = await listenOn(server, socketPath(context));

  return {
    send(text) {
      const latest = [...members.keys()].at(-1);
      if (latest) write(latest, { send: text });
      return latest !== undefined;
    },
    route(model = '') {
      route = model;
      for (const socket of members.keys()) write(socket, { route });
    },
    mend: listener.mend,
    dispose() {
      disposed = true;
      return listener.dispose();
    },
  };
}
