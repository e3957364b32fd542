import type { Socket } from 'node:net';
import { finished } from 'node:stream/promises';
import { setTimeout as delay } from 'node:timers/promises';
import type { Env } from '../../engine/platform/process.ts';
import type { HostTerminal } from '../../engine/terminal/host-terminal.ts';
import type { Farewell, FromClient, Request, ToClient } from '../sessions/wire.ts';
import { onLines, sendLine } from '../sessions/wire.ts';

type Attach = Extract<Request, { type: 'attach' }>;
type Screen = Extract<Request, { type: 'screen' }>;

export interface ClientListeners {
  /** Another terminal than before is about to show the session. */
  arrived(env: Env, notice?: string): void;
  /** The terminal is ours, and shows nothing of ours yet. */
  shown(): void;
  typed(bytes: Buffer): void;
  message(message: FromClient): void;
  left(): void;
}

/** How long to wait for answers of the terminal's that would otherwise be typed into the shell. */
const ANSWERS_MS = 500;
/** How long a stalled terminal has to take the bytes that put it back in order. */
const FLUSH_MS = 3000;

/** Keeps one client at a time, the newest, and gives its terminal back whenever it goes or needs it. */
export class Clients {
  private current?: { readonly id: string; readonly control: Socket; screen?: Socket };
  /** A screen that came before its client. */
  private early?: readonly [Screen, Socket];
  private closed = false;

  constructor(
    private readonly host: HostTerminal,
    private readonly listeners: ClientListeners,
  ) {}

  get attached(): boolean {
    return this.current !== undefined;
  }

  attach({ client: id, env, notice }: Attach, control: Socket): void {
    const previous = this.current?.control;
    void this.release();
    if (previous) sayLast(previous, { type: 'replaced' });
    const client = { id, control };
    this.current = client;
    onLines<FromClient>(control, (message) => this.current === client && this.listeners.message(message));
    control.on('close', () => this.current === client && this.drop());
    this.host.meet(env);
    this.listeners.arrived(env, notice);
    const { early } = this;
    this.early = undefined;
    if (early) this.show(...early);
  }

  show(request: Screen, screen: Socket): void {
    const client = this.current;
    if (this.closed) screen.destroy();
    else if (client?.id !== request.client) {
      this.early?.[1].destroy();
      this.early = [request, screen];
      // Its client may have been replaced while it had an editor open.
      setTimeout(() => this.current?.screen === screen || screen.destroy(), FLUSH_MS).unref();
    } else {
      client.screen = screen;
      screen.on('data', (bytes: Buffer) => client.screen === screen && this.listeners.typed(bytes)).resume();
      screen.on('close', () => client.screen === screen && client.control.destroy());
      this.host.size = request.size;
      this.host.enter(screen);
      this.listeners.shown();
    }
  }

  /** Gives the terminal back for a while. False if there is none to give. */
  async handBack(message: Exclude<ToClient, Farewell>): Promise<boolean> {
    const client = this.current;
    await this.answersHeard();
    if (!client?.screen || client !== this.current) return false;
    void this.release();
    sendLine(client.control, message);
    return true;
  }

  /** Lets the client go, and the session runs on. */
  async dismiss(farewell: Farewell): Promise<void> {
    const client = this.current;
    await this.answersHeard();
    if (!client || client !== this.current) return;
    this.drop();
    sayLast(client.control, farewell);
  }

  /** Gives the terminal back for good. False if it did not take all that puts it back in order. */
  async close(): Promise<boolean> {
    await this.answersHeard();
    this.closed = true;
    return this.release();
  }

  /** Resolves once the client has been sent this, or never will be. */
  async end(farewell: Farewell): Promise<void> {
    const control = this.current?.control;
    if (control) await sayLast(control, farewell);
  }

  private drop(): void {
    void this.release();
    this.current = undefined;
    this.listeners.left();
  }

  private async release(): Promise<boolean> {
    const client = this.current;
    const screen = client?.screen;
    if (!screen) return true;
    client.screen = undefined;
    this.host.leave();
    return closeSoon(screen);
  }

  private async answersHeard(): Promise<void> {
    const { host } = this;
    for (let waited = 0; host.entered && host.facts.unanswered > 0 && waited < ANSWERS_MS; waited += 10)
      await delay(10);
  }
}

function sayLast(control: Socket, farewell: Farewell): Promise<boolean> {
  sendLine(control, farewell);
  return closeSoon(control);
}

/** False if the far end did not take all that was written. */
function closeSoon(socket: Socket): Promise<boolean> {
  return finished(socket.end(), { readable: false, signal: AbortSignal.timeout(FLUSH_MS) }).then(
    () => true,
    () => !socket.destroy(),
  );
}
