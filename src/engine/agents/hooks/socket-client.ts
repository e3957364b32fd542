import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { onLines } from '../../platform/lines.ts';
import type { AgentEvent } from '../events.ts';
import {
  type HookMessage,
  type HookMethod,
  type HookMethods,
  type HookRequest,
  type Offer,
  SOCKET_VARIABLE,
} from './socket-protocol.ts';

/** The agent is started before the cockpit listens, so the first attempts may find no socket. */
const ATTEMPTS = 400;
const RETRY_MS = 25;

/** The footer moves no faster than this, so more token events would only cost time. */
const TOKEN_MS = 30;

type Answer<Method extends HookMethod> = Awaited<ReturnType<HookMethods[Method]>>;

/** A plugin's end of the socket. If Reckoner is gone, calls give `undefined` and the agent carries on. */
export interface HookClient {
  /** Absent when this process is not the session's agent. */
  readonly offer?: Offer;
  call<Method extends HookMethod>(
    method: Method,
    argument: HookRequest<Method>['argument'],
  ): Promise<Answer<Method> | undefined>;
  report(event: AgentEvent): void;
  close(): void;
}

export async function openSocket(path: string | undefined): Promise<Socket | undefined> {
  for (let attempt = 0; path && attempt < ATTEMPTS; attempt++) {
    const socket = connect(path);
    if (await once(socket, 'connect').then(Boolean, () => false)) return socket;
    await delay(RETRY_MS);
  }
  return undefined;
}

export async function connectHooks(
  onSend: (text: string) => void,
  onRoute?: (model: string) => void,
): Promise<HookClient> {
  const socket = await openSocket(process.env[SOCKET_VARIABLE]);
  const waiting = new Map<number, (result: unknown) => void>();
  let lastId = 0;
  let lastToken = 0;

  const write = (request: HookRequest): void => {
    if (socket?.writable) socket.write(`${JSON.stringify(request)}\n`);
  };
  const receive = (line: string): void => {
    const message = JSON.parse(line) as HookMessage;
    if ('send' in message) onSend(message.send);
    else if ('route' in message) onRoute?.(message.route);
    else {
      waiting.get(message.id)?.(message.result);
      waiting.delete(message.id);
      // An idle connection must not keep a headless agent from exiting.
      if (waiting.size === 0) socket?.unref();
    }
  };
  if (socket) onLines(socket, receive);
  socket?.on('close', () => {
    for (const resolve of waiting.values()) resolve(undefined);
  });

  const call: HookClient['call'] = (method, argument) =>
    new Promise((resolve) => {
      if (!socket?.writable) return resolve(undefined);
      waiting.set(++lastId, resolve as (result: unknown) => void);
      socket.ref();
      write({ id: lastId, method, argument });
    });
  const report = (argument: AgentEvent): void => {
    if (argument.type === 'token' && Date.now() - lastToken < TOKEN_MS) return;
    if (argument.type === 'token') lastToken = Date.now();
    write({ method: 'report', argument });
  };
  return { offer: await call('hello', { pid: process.pid }), call, report, close: () => socket?.end() };
}

/** Runs one of Reckoner's tools. Both pi and opencode take a throw as the tool's failure, and wait for it after an Esc. */
export async function callOwnTool(
  hooks: HookClient,
  name: string,
  input: unknown,
  signal?: AbortSignal,
): Promise<string> {
  const id = randomUUID();
  const cancel = (): void => void hooks.call('cancelTool', id);
  signal?.throwIfAborted();
  signal?.addEventListener('abort', cancel);
  const result = await hooks.call('callTool', { id, name, input });
  signal?.removeEventListener('abort', cancel);
  if (!result || result.failed) throw new Error(result?.text ?? 'Reckoner is no longer running.');
  return result.text;
}

/** A command of the agent's keeps its name, and ours then takes a prefix. */
export function slashName(name: string, taken: readonly string[]): string {
  return taken.includes(name) ? `rk-${name}` : name;
}
