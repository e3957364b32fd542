import { setTimeout as delay } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { installedPath } from '../../engine/platform/install.ts';
import type { PanelRequest, Reply } from '../sessions/wire.ts';
import type { AgentExit, FromPanel, PanelStart, ToPanel } from './protocol.ts';

export interface PanelListeners {
  message(message: FromPanel): void;
  failure(error: unknown): void;
}

/** How long the panel has to take its last checkpoint. */
const GRACE_MS = 20_000;

/** V8 would let the young generation grow to 48 MB, a third of all that the cockpit may use. */
const YOUNG_GENERATION_MB = 3;
/** From a limit of 2 GB on, V8 lets the heap grow to four times what is live. Below that, to twice at most. */
const OLD_GENERATION_MB = 1536;

const GONE: Reply = { error: 'Reckoner has stopped in that session. Attach to see why.' };

/** The main thread's end of the panel thread. Messages wait until it has been started. */
export class PanelThread {
  private worker?: Worker;
  private ended?: Promise<unknown>;
  private readonly early: ToPanel[] = [];
  private closing = false;
  private serial = 0;
  private readonly asked = new Map<number, (reply: Reply) => void>();
  private gone = false;

  constructor(
    private readonly workerData: PanelStart,
    private readonly listeners: PanelListeners,
  ) {}

  start(): void {
    try {
      if (!this.worker && !this.closing) this.spawn();
    } catch (error) {
      this.closing = true;
      this.listeners.failure(error);
    }
  }

  private spawn(): void {
    const resourceLimits = { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB, maxOldGenerationSizeMb: OLD_GENERATION_MB };
    const options = { workerData: this.workerData, resourceLimits, stdout: true, stderr: true };
    const worker = new Worker(installedPath('dist/panel.js'), options);
    let failure: unknown = 'its thread ended';
    this.worker = worker;
    this.ended = new Promise((resolve) => worker.once('exit', resolve));
    worker.on('message', (message: FromPanel) => {
      try {
        if (message.type === 'reply') this.settle(message.serial, message.reply);
        else if (!this.closing) this.listeners.message(message);
      } catch (error) {
        // A message that cannot be obeyed ends the panel, not the agent.
        failure = error;
        void worker.terminate();
      }
    });
    worker.on('error', (error) => {
      failure = error;
    });
    worker.on('exit', () => {
      this.gone = true;
      for (const serial of this.asked.keys()) this.settle(serial, GONE);
      if (!this.closing) this.listeners.failure(failure);
    });
    // Whatever a library prints must not reach the screen, nor pile up.
    worker.stdout.resume();
    worker.stderr.resume();
    for (const message of this.early.splice(0)) this.tell(message);
  }

  tell(message: ToPanel): void {
    if (this.worker) this.worker.postMessage(message);
    else if (!this.closing) this.early.push(message);
  }

  ask(request: PanelRequest): Promise<Reply> {
    if (this.gone) return Promise.resolve(GONE);
    return new Promise((resolve) => {
      this.asked.set(++this.serial, resolve);
      this.tell({ type: 'request', serial: this.serial, request });
    });
  }

  private settle(serial: number, reply: Reply): void {
    this.asked.get(serial)?.(reply);
    this.asked.delete(serial);
  }

  async close(exit: AgentExit): Promise<void> {
    this.closing = true;
    this.tell({ type: 'close', exit });
    await Promise.race([this.ended, delay(GRACE_MS, undefined, { ref: false })]);
    await this.worker?.terminate();
  }
}
