import type { FSWatcher } from 'node:fs';
import { watch } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { recordsFolder } from '../sessions/paths.ts';
import type { SessionRecord } from '../sessions/records.ts';
import { listSessions, needsYou, sharingNotice } from '../sessions/records.ts';
import type { Panel } from './panel.ts';

/** Ten busy sessions change their records many times a second. */
const SETTLE_MS = 250;

/** Follows the other sessions while the user is looking at this one, and says when one of them needs them. */
export class Neighbours {
  private watcher?: FSWatcher;
  private timer?: NodeJS.Timeout;
  private greeted = false;

  constructor(private readonly panel: Panel) {}

  follow(attached: boolean): void {
    const { store, session } = this.panel;
    this.watcher?.close();
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!attached) return;
    try {
      this.look(false);
      const ours = `${this.panel.record().id}.json`;
      this.watcher = watch(recordsFolder(session.workspace.home), (_event, name) => {
        if (!name?.startsWith(ours))
          this.timer ??= setTimeout(() => void store.attempt(() => this.look(true)), SETTLE_MS);
      }).on('error', (error) => store.fault('sessions', error));
    } catch (error) {
      store.fault('sessions', error);
    }
  }

  /** Only what has changed while the user was here is `news`. */
  private look(news: boolean): void {
    const { store, session, post } = this.panel;
    const { home, settings } = session.workspace;
    this.timer = undefined;
    const others = listSessions(home).filter(({ id }) => id !== this.panel.record().id);
    // One that another terminal shows tells the user itself.
    const calling = others.filter((other) => needsYou(other) && !other.attached).map(({ name }) => name);
    const fresh = calling.filter((name) => !store.state.calling.includes(name));
    if (!isDeepStrictEqual(calling, store.state.calling)) store.set({ calling });
    if (news && fresh.length > 0 && settings.notify)
      post({ type: 'notify', text: `${fresh.join(', ')} needs you`, always: true });
    if (!this.greeted) this.greet(others);
  }

  /** A user who starts an agent may have forgotten the one that is still at work in the same files. */
  private greet(others: readonly SessionRecord[]): void {
    const { store } = this.panel;
    const { path, prompts } = this.panel.record();
    this.greeted = true;
    const here = others.find((other) => other.path === path && other.state !== 'stopped');
    if (!here || prompts.length > 0) return;
    store.say(sharingNotice(here), 'accent');
  }
}
