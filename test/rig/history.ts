import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { History } from '../../src/engine/checkpoints/history.ts';
import type { Direction } from '../../src/engine/checkpoints/preview.ts';
import type { Reach } from '../../src/engine/checkpoints/reach.ts';
import type { Recorded, Recording } from '../../src/engine/checkpoints/recording.ts';
import type { TurnRecord } from '../../src/engine/checkpoints/turns.ts';
import { openWorkspace } from '../../src/engine/platform/workspace.ts';
import type { SessionEvent } from '../../src/engine/session/events.ts';
import { defer } from './cleanup.ts';
import type { Sandbox } from './sandbox.ts';

/** A session's checkpoints, driven as a turn drives them but without checks or memory. */
export function openHistory(sandbox: Sandbox, { cwd = sandbox.root, hooked = false, session = undefined } = {}) {
  const events: SessionEvent[] = [];
  let recording: Recording | undefined;
  const history = new History(
    openWorkspace(cwd, sandbox.env),
    (event) => void events.push(event),
    () => recording !== undefined,
    session,
  );
  const dispose = () => history.dispose();
  defer(dispose);

  async function tool(paths: string[], work: () => unknown, reach?: Reach) {
    const id = randomUUID();
    void recording?.toolStarted(id, paths, reach);
    await work();
    void recording?.toolEnded(id);
  }

  const preview = (direction: Direction) => previewNext(history, direction);

  return {
    history,
    events,
    dispose,
    preview,
    previewReturn: (turn: TurnRecord) => history.describe({ direction: 'return', turn }),
    /** The agent's hooks are gone, so nothing tells when its tools run. */
    loseHooks: () => recording?.loseSight(),
    waits: (waiting: boolean) => recording?.agentWaits(waiting, Date.now()),
    notices: () => events.flatMap((event) => (event.type === 'notice' ? event.message : [])).join('\n'),
    async turn(work: () => unknown, prompt = 'a turn', gated = true) {
      recording = history.begin(randomUUID(), prompt, gated);
      if (!gated) recording.loseSight();
      let recorded: Recorded | undefined;
      try {
        await recording.started;
        await work();
        recorded = await history.record(recording, hooked);
        return recorded;
      } finally {
        history.end(recorded);
        recording = undefined;
      }
    },
    shell: (work: () => unknown, reach?: Reach) => tool([], work, reach),
    edit: (path: string, text: string) => tool([resolve(sandbox.root, path)], () => sandbox.write({ [path]: text })),
    asUser,
    async go(direction: Direction, leaveOut: string[] = [], force = false) {
      const request = await preview(direction);
      return request ? history.apply(request, leaveOut, { force }) : { done: false, message: 'none' };
    },
  };
}

async function previewNext(history: History, direction: Direction) {
  await history.recover();
  const request = history.next(direction);
  return request && history.describe(request);
}

/** Who changed a file is told by its time, so the user's change must fall a clock tick away from any tool. */
export async function asUser(work: () => unknown) {
  await setTimeout(30);
  await work();
  await setTimeout(30);
}

/** Every byte, permission, link and directory under `root`, but for git's own. Names are read as bytes. */
export function readTree(root: string, prefix = ''): Record<string, string> {
  const tree: Record<string, string> = {};
  const at = (path: string) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')]);
  for (const name of readdirSync(at(prefix), 'latin1').filter((each) => each !== '.git')) {
    const path = prefix + name;
    const stats = lstatSync(at(path));
    const access = (stats.mode & 0o7777).toString(8);
    if (stats.isDirectory()) Object.assign(tree, { [`${path}/`]: access }, readTree(root, `${path}/`));
    else if (stats.isSymbolicLink()) tree[path] = `-> ${readlinkSync(at(path))}`;
    else tree[path] = `${access} ${readFileSync(at(path), 'latin1')}`;
  }
  return tree;
}

/** Runs a shell script as the user or the agent would. */
export function sh(sandbox: Sandbox, script: string, cwd = sandbox.root) {
  return execFileSync('sh', ['-ec', script], { cwd, env: sandbox.env, stdio: 'pipe' }).toString();
}
