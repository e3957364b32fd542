import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { JsonFile } from '../src/engine/platform/json-file.ts';
import { openWorkspace } from '../src/engine/platform/workspace.ts';
import { describeVerdict } from '../src/engine/verify/describe.ts';
import type { Verdict } from '../src/engine/verify/types.ts';
import { exitCodeOf } from '../src/engine/verify/verdict.ts';
import { openSession } from '../test/rig/checked.ts';
import { median, printTable } from './measure.ts';
import { Checkout, type Cost, cpuMs, type Known, type Replay } from './replay/checkout.ts';

// Replays the history of real projects. CHECKOUTS names a JSON file that gives each clean, installed checkout the
// commands that the project itself runs, tests first, as in { "../express": ["npm test", "npm run lint"] }.

const TURNS = Number(process.env.REPLAY_TURNS ?? 3);

type Agent = ReturnType<typeof openSession>;

interface Outcome extends Cost {
  readonly verdict?: Verdict;
  readonly firstFailureMs: number;
  readonly feedback?: string;
}

interface Row {
  readonly kind: Replay['kind'];
  readonly right: boolean;
  readonly falseGreen: boolean;
  readonly review: boolean;
  readonly cpu: number;
  readonly firstFailure: number;
  readonly own: Cost;
}

/** A session with no settings and nothing remembered, so that each baseline is cold. */
async function withSession<T>({ root }: Checkout, work: (agent: Agent) => Promise<T>): Promise<T> {
  const home = mkdtempSync(join(tmpdir(), 'rk-replay-'));
  const workspace = () => openWorkspace(root, { ...process.env, RECKONER_HOME: home });
  const agent = openSession({ workspace, write() {} });
  try {
    return await work(agent);
  } finally {
    await agent.session.dispose();
    rmSync(home, { recursive: true, force: true });
  }
}

/** Plays the turn, and measures from the agent's stop to the verdict. */
function play(checkout: Checkout, replay: Replay, beforeStop?: (agent: Agent) => Promise<void>): Promise<Outcome> {
  checkout.goTo(replay.from);
  return withSession(checkout, async (agent) => {
    await agent.start();
    await agent.edit(() => {
      replay.apply();
      checkout.makeUnseen(replay.commit);
    });
    await beforeStop?.(agent);
    const cpu = cpuMs();
    const stopped = performance.now();
    let firstFailureMs = Number.NaN;
    agent.session.on(({ type }) => {
      if (type === 'verify-failure') firstFailureMs ||= performance.now() - stopped;
    });
    const { feedback } = await agent.session.host.turnEnd({ outcome: 'completed', canContinue: true });
    const verdict = agent.all('verify-end').at(-1)?.verdict;
    return { verdict, feedback, firstFailureMs, cpuMs: cpuMs() - cpu, wallMs: performance.now() - stopped };
  });
}

/** The project's own commands on the turn's tree. The run before has warmed their caches, as these do Reckoner's. */
function ownCost(checkout: Checkout, replay: Replay): Cost {
  checkout.goTo(replay.from);
  replay.apply();
  checkout.makeUnseen(replay.commit);
  return checkout.cost();
}

async function judgeTurn(checkout: Checkout, replay: Replay): Promise<Row> {
  const { kind, commit } = replay;
  const own = ownCost(checkout, replay);
  const { verdict, feedback, cpuMs: cpu, firstFailureMs } = await play(checkout, replay);
  const status = verdict?.status ?? 'none';
  const right =
    kind === 'red'
      ? status === 'failed'
      : status === 'passed' || (status === 'review' && checkout.failsAsBefore(commit));
  const seconds = `${(cpu / 1000).toFixed(1)} s of CPU against ${(own.cpuMs / 1000).toFixed(1)}`;
  console.log(`${basename(checkout.root)} ${commit} ${kind}: ${status}${right ? '' : ', WRONG'}; ${seconds}`);
  if (verdict && (!right || process.env.REPLAY_SHOW)) console.log(feedback ?? describeVerdict(verdict));
  const falseGreen = kind === 'red' && (!verdict || exitCodeOf(verdict) === 0);
  return {
    kind,
    own,
    right,
    falseGreen,
    review: status === 'review',
    cpu: cpu / own.cpuMs,
    firstFailure: firstFailureMs / own.wallMs,
  };
}

/** The wait for the verdict after the agent has run each check itself, as a share of the project's own commands. */
async function reusedWait(checkout: Checkout, replay: Replay, own: Cost): Promise<number> {
  const { wallMs } = await play(checkout, replay, async ({ session }) => {
    const calls = session.checks().map(({ declaredAs, command, directory = '' }) => ({
      command: declaredAs?.[0] ?? command,
      cwd: join(checkout.root, directory),
    }));
    for (const [id, call] of new Map(calls.map((each) => [JSON.stringify(each), each]))) {
      await session.host.toolStart({ ...call, id, name: 'bash', kind: 'shell', paths: [] });
      const { passed, output } = checkout.run(`cd "${call.cwd}" && ${call.command}`);
      await session.host.toolEnd({ id, failed: !passed, cleanOutput: passed ? output : undefined });
    }
  });
  return wallMs / own.wallMs;
}

async function agreesUntouched(checkout: Checkout): Promise<boolean> {
  const green = checkout.passing(checkout.head).every(Boolean);
  checkout.goTo(checkout.head);
  const verdict = await withSession(checkout, ({ session }) => session.verify());
  const agrees = verdict.status !== 'unchecked' && (exitCodeOf(verdict) === 0) === green;
  if (!agrees) console.log(`${basename(checkout.root)} untouched, WRONG: ${describeVerdict(verdict)}`);
  return agrees;
}

const middle = (values: readonly number[]): number => median(values.filter(Number.isFinite));

async function replayCheckout(checkout: Checkout) {
  const agrees = await agreesUntouched(checkout);
  const sound = checkout.soundTurns(TURNS);
  const rows: Row[] = [];
  for (const turn of [...sound, ...checkout.redTurns(TURNS)]) rows.push(await judgeTurn(checkout, turn));
  const of = (kind: Replay['kind']): Row[] => rows.filter((row) => row.kind === kind);
  return {
    repository: `${basename(checkout.root)} ${checkout.head}`,
    agrees,
    rows,
    ratios: {
      'sound CPU': middle(of('sound').map(({ cpu }) => cpu)),
      'red CPU': middle(of('red').map(({ cpu }) => cpu)),
      'first failure': middle(of('red').map(({ firstFailure }) => firstFailure)),
      'reused wait': sound[0] && rows[0] ? await reusedWait(checkout, sound[0], rows[0].own) : Number.NaN,
    },
  };
}

export default async function replay(): Promise<void> {
  const list = process.env.CHECKOUTS;
  if (!list) return console.log('Set CHECKOUTS to a list of prepared checkouts. See docs/performance.md.');
  const known = new JsonFile<Known>(`${list}.known`, { version: 1, isWhole: () => true, disposable: true });
  const all: Awaited<ReturnType<typeof replayCheckout>>[] = [];
  for (const [path, commands] of Object.entries<string[]>(JSON.parse(readFileSync(list, 'utf8')))) {
    const checkout = new Checkout(resolve(dirname(list), path), commands, known);
    all.push(await replayCheckout(checkout).finally(() => checkout.dispose()));
  }
  const score = (rows: readonly Row[]) => ({
    right: `${rows.filter(({ right }) => right).length} of ${rows.length}`,
    'sound in review': `${rows.filter(({ kind, review }) => kind === 'sound' && review).length} of ${rows.filter(({ kind }) => kind === 'sound').length}`,
    'false greens': String(rows.filter(({ falseGreen }) => falseGreen).length),
  });
  const measures = ['sound CPU', 'red CPU', 'first failure', 'reused wait'] as const;
  printTable([
    ...all.map(({ repository, agrees, rows, ratios }) => ({
      repository,
      'verify agrees': agrees ? 'yes' : 'no',
      ...score(rows),
      ...ratios,
    })),
    {
      repository: 'all, and medians',
      'verify agrees': `${all.filter(({ agrees }) => agrees).length} of ${all.length}`,
      ...score(all.flatMap(({ rows }) => rows)),
      ...Object.fromEntries(measures.map((name) => [name, middle(all.map(({ ratios }) => ratios[name]))])),
    },
  ]);
}
