import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { TurnEnd } from '../../src/engine/agents/host.ts';
import type { Ask } from '../../src/engine/platform/notices.ts';
import type { SessionEvent } from '../../src/engine/session/events.ts';
import { Session } from '../../src/engine/session/session.ts';
import { POLICIES } from '../../src/engine/session/turn-policy.ts';
import { describeFailure } from '../../src/engine/verify/describe.ts';
import type { Failure } from '../../src/engine/verify/types.ts';
import { defer } from './cleanup.ts';
import { createSandbox, REPOSITORY, type Sandbox } from './sandbox.ts';

/** A linter that logs where it ran, waits while `../hold` exists, and reports each BAD word that has no noqa. */
const lintScript = (base: string) => `echo "$PWD" >> ${base}/runs
while [ -e ${base}/hold ]; do sleep 0.02; done
awk '!/noqa/ && match($0, /BAD[a-z]*/) { print FILENAME ":" FNR ": " substr($0, RSTART, RLENGTH); bad = 1 } END { exit bad }' src/*
`;

/** A project whose one check is quick, with one failure that is already there. */
export function createLintedSandbox(files: Record<string, string> = {}, options?: { git: boolean }) {
  const toolchain = '[text]\nlint = "sh lint.sh"\n';
  const sandbox = createSandbox({ '.reckoner/toolchain.toml': toolchain, 'src/old.py': 'BADold\n', ...files }, options);
  sandbox.write({ 'lint.sh': lintScript(sandbox.base) });
  /** The directories in which the linter has run. */
  const runs = () => (sandbox.exists('../runs') ? sandbox.read('../runs').trim().split('\n') : []);
  return { ...sandbox, runs };
}

/** Installs one of this repository's own packages in a sandbox, with its program. */
export function installPackage(sandbox: Sandbox, name: string, program = name) {
  mkdirSync(join(sandbox.root, 'node_modules/.bin'), { recursive: true });
  symlinkSync(join(REPOSITORY, 'node_modules', name), join(sandbox.root, 'node_modules', name));
  symlinkSync(join(REPOSITORY, 'node_modules/.bin', program), join(sandbox.root, 'node_modules/.bin', program));
}

/** What a task that begins now is judged against. */
export async function startTask(session: Session) {
  return {
    checks: session.checking.checks(),
    tree: await session.history.buildTree(async (store) => (await store.snapshot()).tree),
  };
}

export const described = (failures: readonly Failure[] = []) => failures.map(describeFailure);

export const YES: Ask = async () => 'y';

/** A real session, with the test in the agent's place. `ask` plays the user, and makes it the cockpit's. */
export function openSession(sandbox: Pick<Sandbox, 'workspace' | 'write'>, ask?: Ask) {
  const session = new Session(sandbox.workspace(), ask ? POLICIES.cockpit : POLICIES.run);
  const open = new Map<number, AbortController>();
  session.on(async (event) => {
    if (event.type === 'question-closed') open.get(event.id)?.abort();
    if (event.type !== 'question') return;
    const withdrawn = new AbortController();
    open.set(event.id, withdrawn);
    session.answer(event.id, await ask?.(event.question, withdrawn.signal));
  });
  const events: SessionEvent[] = [];
  session.on((event) => events.push(event));
  defer(() => session.dispose());
  const all = <T extends SessionEvent['type']>(type: T) =>
    events.filter((event): event is Extract<SessionEvent, { type: T }> => event.type === type);

  async function start(prompt = 'work') {
    await session.host.turnStart({ prompt, gated: true });
    await session.host.checkpointed();
  }

  /** Makes the edits with a tool, as a hooked agent does. */
  async function edit(edits: Record<string, string> | (() => unknown)) {
    const id = crypto.randomUUID();
    await session.host.toolStart({ id, name: 'bash', kind: 'shell', paths: [], command: 'sh edit.sh' });
    if (typeof edits === 'function') edits();
    else sandbox.write(edits);
    await session.host.toolEnd({ id, failed: false });
  }

  async function round(edits: Parameters<typeof edit>[0] = {}, end: Partial<TurnEnd> = {}) {
    await edit(edits);
    const from = events.length;
    const { feedback } = await session.host.turnEnd({ outcome: 'completed', canContinue: true, ...end });
    const since = events.slice(from);
    const fault = since.find((event) => event.type === 'fault');
    if (fault) throw new Error(`${fault.part}: ${fault.message}`);
    const verdict = since.findLast((event) => event.type === 'verify-end')?.verdict;
    const held = since.findLast((event) => event.type === 'held')?.reason;
    return { feedback, verdict, held, status: verdict?.status, introduced: described(verdict?.introduced) };
  }

  /** A turn of one round, whose failures are held. */
  async function turn(edits: Parameters<typeof edit>[0] = {}, end: Partial<TurnEnd> = {}) {
    await start();
    return round(edits, { canContinue: false, ...end });
  }

  return { session, events, all, start, edit, round, turn };
}
