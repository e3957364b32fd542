import { setTimeout as delay } from 'node:timers/promises';
import { defer } from '../rig/cleanup.ts';
import { type Driver, KEYS, startReckoner } from '../rig/driver.ts';
import type { Model } from '../rig/model.ts';
import type { Sandbox } from '../rig/sandbox.ts';
import type { Actor } from './cast.ts';

export const BROKEN = 'export const total: number = "0";\n';
export const FIXED = 'export const total: number = 0;\n';

/** What the model read since its last reply. */
export const latest = (request: string) => request.slice(request.lastIndexOf('"role":"assistant"'));

/** A step of the model's script that waits until the test lets it go on. */
export function pause<T>(reply: T) {
  let release = () => {};
  let arrive = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const reached = new Promise<void>((resolve) => (arrive = resolve));
  defer(release);
  const step = async () => {
    arrive();
    await released;
    return reply;
  };
  return { step, reached, release };
}

const footer = (cockpit: Driver) => cockpit.lines().slice(-3).join('\n');

/** Starts the cockpit around an agent, and waits until the agent takes a prompt. */
export async function openCockpit(
  actor: Pick<Actor, 'name' | 'ready'>,
  sandbox: Sandbox,
  model: Model,
  command: string[],
  ...flags: string[]
) {
  await sandbox.reckoner('trust');
  const cockpit = startReckoner(sandbox, [...flags, '--', ...command], { cols: 130, rows: 44 });
  await cockpit.waitFor(actor.ready);
  const footerShows = (wanted: RegExp) =>
    cockpit.waitFor(Object.assign(() => wanted.test(footer(cockpit)), { toString: () => `${wanted} in the footer` }));

  /** Agents take an Enter that comes hard after text as part of a paste, and give no sign of when that is over. */
  async function enter() {
    await delay(400);
    cockpit.press(KEYS.enter);
  }
  /** An agent that has just started may drop an Enter, and a menu of completions takes one. */
  async function enterUntil(done: () => boolean) {
    for (let attempt = 0; !done(); attempt++) {
      if (attempt === 20) throw new Error(`Enter had no effect in:\n${cockpit.screen()}`);
      await enter();
      for (let look = 0; look < 50 && !done(); look++) await delay(50);
    }
  }
  async function type(text: string) {
    cockpit.press(text);
    await cockpit.waitFor(text);
  }

  return {
    waitFor: cockpit.waitFor,
    press: cockpit.press,
    screen: cockpit.screen,
    async quit() {
      await footerShows(/\bidle\b/);
      cockpit.press(KEYS.leader, 'q');
      await cockpit.exited;
    },
    footerShows,
    type,
    enter,
    enterUntil,
    async command(line: string, effect: RegExp) {
      await type(line);
      await enterUntil(() => effect.test(cockpit.screen()));
    },
    idle: () => footerShows(/\bidle\b/),
    /** Sends a prompt, and waits until the model has it. */
    async prompt(text: string) {
      const before = model.requests.length;
      await type(text);
      await enterUntil(() => model.requests.length > before);
    },
    async refuse() {
      await delay(400);
      cockpit.press(KEYS.escape);
    },
    async interrupt() {
      cockpit.press(actor.name === 'copilot' ? KEYS.ctrlC : KEYS.escape);
      if (actor.name !== 'opencode') return;
      await cockpit.waitFor('again to interrupt');
      cockpit.press(KEYS.escape);
    },
  };
}
