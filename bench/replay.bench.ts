import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Check } from '../src/engine/languages/check.ts';
import { openFolder } from '../src/engine/languages/registry.ts';
import { JsonFile } from '../src/engine/platform/json-file.ts';
import { shellQuote } from '../src/engine/platform/text.ts';
import { openWorkspace } from '../src/engine/platform/workspace.ts';
import { describeVerdict } from '../src/engine/verify/describe.ts';
import { recordTrust } from '../src/engine/verify/trust.ts';
import type { Verdict } from '../src/engine/verify/types.ts';
import { exitCodeOf } from '../src/engine/verify/verdict.ts';
import { openSession } from '../test/rig/checked.ts';
import { median, printTable } from './measure.ts';
import { Checkout, type Known, type Replay } from './replay/checkout.ts';
import { type Cost, describeProfile, minus, overheadOf, type Profile, profiled } from './replay/profile.ts';

// Replays the history of real projects. CHECKOUTS names a JSON file that gives each clean, installed checkout the
// commands that the project itself runs, tests first, as in { "../express": ["npm test", "npm run lint"] }.
// REPLAY_ONLY picks checkouts by a pattern. REPLAY_SHOW prints each verdict, with each command that ran and its cost.
// REPLAY_QUICK leaves out the two turns that are played only to time them.

const TURNS = Number(process.env.REPLAY_TURNS ?? 3);
const ONLY = new RegExp(process.env.REPLAY_ONLY ?? '');
const MAX_REASONS = 5;
const WAITS = !process.env.REPLAY_QUICK;
const SHOW = Boolean(process.env.REPLAY_SHOW);

type Agent = ReturnType<typeof openSession>;

interface Outcome {
  readonly verdict?: Verdict;
  readonly feedback?: string;
  readonly firstFailureMs: number;
  readonly profile: Profile;
}

interface Row extends Outcome {
  readonly replay: Replay;
  readonly right: boolean;
  readonly falseGreen: boolean;
  readonly own: Cost;
}

interface Habits {
  /** The baseline is taken before the prompt, as the cockpit does while the user types. */
  readonly warm?: boolean;
  beforeStop?(agent: Agent): Promise<void>;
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
function play(checkout: Checkout, replay: Replay, { warm, beforeStop }: Habits = {}): Promise<Outcome> {
  checkout.goTo(replay.from);
  return withSession(checkout, async (agent) => {
    const { session } = agent;
    if (warm) {
      recordTrust(session.workspace, session.checking.checks());
      await session.prepare();
    }
    await agent.start();
    await agent.edit(() => {
      replay.apply();
      checkout.makeUnseen(replay.commit);
    });
    await beforeStop?.(agent);
    const stopped = performance.now();
    let firstFailureMs = Number.NaN;
    session.on(({ type }) => {
      if (type === 'verify-failure') firstFailureMs ||= performance.now() - stopped;
    });
    const [{ feedback }, profile] = await profiled(() =>
      session.host.turnEnd({ outcome: 'completed', canContinue: true }),
    );
    return { verdict: agent.all('verify-end').at(-1)?.verdict, feedback, firstFailureMs, profile };
  });
}

const withoutReview = ({ all, review }: Profile): Cost => minus(all, review);

/** The project's own commands on the turn's tree. Earlier runs have warmed their caches. */
function ownCost(checkout: Checkout, replay: Replay): Cost {
  checkout.goTo(replay.from);
  replay.apply();
  checkout.makeUnseen(replay.commit);
  return checkout.cost();
}

async function judgeTurn(checkout: Checkout, replay: Replay): Promise<Row> {
  const { kind, commit } = replay;
  const own = ownCost(checkout, replay);
  const outcome = await play(checkout, replay);
  const { verdict, feedback, profile } = outcome;
  const status = verdict?.status ?? 'none';
  const right =
    kind === 'red'
      ? status === 'failed'
      : status === 'passed' ||
        (status === 'review' && checkout.failsAsBefore(commit)) ||
        (status === 'unchecked' &&
          checkout.ignores(commit, /^no test or compiler reads (.*)/.exec(verdict?.note ?? '')?.[1]));
  const seconds = `${(profile.all.cpuMs / 1000).toFixed(1)} s of CPU against ${(own.cpuMs / 1000).toFixed(1)}`;
  console.log(`${basename(checkout.root)} ${commit} ${kind}: ${status}${right ? '' : ', WRONG'}; ${seconds}`);
  if (SHOW) console.log(describeProfile(profile));
  if (verdict && (!right || SHOW)) console.log(feedback ?? describeVerdict(verdict));
  const falseGreen = kind === 'red' && (!verdict || exitCodeOf(verdict) === 0);
  return { ...outcome, replay, own, right, falseGreen };
}

/** A check as an agent would type it, in a shell that knows nothing of the project's own programs. */
function typedFor({ declaredAs, command, directory = '', env = {} }: Check, root: string) {
  const line = declaredAs?.[0] ?? command;
  const folder = openFolder(root, {}, directory);
  const own = folder.programFolders.find((programs) => folder.exists(`${programs}/${line.split(' ')[0]}`));
  const variables = Object.entries(env).map(([name, value]) => `${name}=${shellQuote(value)} `);
  return { command: variables.join('') + (own ? `${own}/${line}` : line), cwd: join(root, directory) };
}

/** The wait for the verdict after the agent has run each check itself, as a share of the project's own commands. */
async function reusedWait(checkout: Checkout, { replay, own }: Row): Promise<number> {
  const beforeStop = async ({ session }: Agent): Promise<void> => {
    const calls = session.checking.checks().map((check) => typedFor(check, checkout.root));
    for (const [id, call] of new Map(calls.map((each) => [JSON.stringify(each), each]))) {
      await session.host.toolStart({ ...call, id, name: 'bash', kind: 'shell', paths: [] });
      const { passed, output } = checkout.run(`cd "${call.cwd}" && ${call.command}`);
      await session.host.toolEnd({ id, failed: !passed, cleanOutput: passed ? output : undefined });
    }
  };
  const { profile } = await play(checkout, replay, { beforeStop });
  if (SHOW) console.log(`after the agent's own run:\n${describeProfile(profile)}`);
  return withoutReview(profile).wallMs / own.wallMs;
}

async function firstFailureWhenWarm(checkout: Checkout, { replay, own }: Row): Promise<number> {
  return (await play(checkout, replay, { warm: true })).firstFailureMs / own.wallMs;
}

async function agreesUntouched(checkout: Checkout): Promise<boolean> {
  const green = checkout.passing(checkout.head).every(Boolean);
  checkout.goTo(checkout.head);
  const verdict = await withSession(checkout, ({ session }) => session.checking.verify());
  const agrees = verdict.status !== 'unchecked' && (exitCodeOf(verdict) === 0) === green;
  if (!agrees) console.log(`${basename(checkout.root)} untouched, WRONG: ${describeVerdict(verdict)}`);
  return agrees;
}

/** With few values, the mean of the two in the middle says more than either. */
function middle(values: readonly number[]): number {
  const known = values.filter(Number.isFinite);
  return (median(known) - median(known.map((value) => -value))) / 2;
}

const ofKind = (rows: readonly Row[], kind: Replay['kind']): Row[] => rows.filter(({ replay }) => replay.kind === kind);
const inReview = (rows: readonly Row[]): Row[] =>
  ofKind(rows, 'sound').filter(({ verdict }) => verdict?.status === 'review');

async function replayCheckout(checkout: Checkout) {
  const agrees = await agreesUntouched(checkout);
  const rows: Row[] = [];
  for (const turn of [...checkout.soundTurns(TURNS), ...checkout.redTurns(TURNS)])
    rows.push(await judgeTurn(checkout, turn));
  const sound = ofKind(rows, 'sound');
  const red = ofKind(rows, 'red');
  const cpu = ({ profile, own }: Row): number => withoutReview(profile).cpuMs / own.cpuMs;
  const costs: Record<string, number> = {
    'own CPU, s': middle(rows.map(({ own }) => own.cpuMs / 1000)),
    "Reckoner's, s": middle(rows.map(({ profile }) => overheadOf(profile) / 1000)),
    'sound CPU': middle(sound.map(cpu)),
    'with review': middle(sound.map(({ profile, own }) => profile.all.cpuMs / own.cpuMs)),
    'red CPU': middle(red.map(cpu)),
    'first failure, cold': middle(red.map(({ firstFailureMs, own }) => firstFailureMs / own.wallMs)),
    warm: WAITS && red[0] ? await firstFailureWhenWarm(checkout, red[0]) : Number.NaN,
    'reused wait': WAITS && sound[0] ? await reusedWait(checkout, sound[0]) : Number.NaN,
  };
  return { repository: `${basename(checkout.root)} ${checkout.head}`, agrees, rows, costs };
}

const score = (rows: readonly Row[]) => ({
  right: `${rows.filter(({ right }) => right).length} of ${rows.length}`,
  'sound in review': `${inReview(rows).length} of ${ofKind(rows, 'sound').length}`,
  'false greens': String(rows.filter(({ falseGreen }) => falseGreen).length),
});

export default async function replay(): Promise<void> {
  const list = process.env.CHECKOUTS;
  if (!list) return console.log('Set CHECKOUTS to a list of prepared checkouts. See docs/performance.md.');
  const known = new JsonFile<Known>(`${list}.known`, { version: 1, isWhole: () => true, disposable: true });
  const all: Awaited<ReturnType<typeof replayCheckout>>[] = [];
  for (const [path, commands] of Object.entries<string[]>(JSON.parse(readFileSync(list, 'utf8')))) {
    if (!ONLY.test(path)) continue;
    const checkout = new Checkout(resolve(dirname(list), path), commands, known);
    all.push(await replayCheckout(checkout).finally(() => checkout.dispose()));
  }
  const measures = Object.keys(all[0]?.costs ?? {});
  console.log();
  printTable([
    ...all.map(({ repository, agrees, rows, costs }) => ({
      repository,
      'verify agrees': agrees ? 'yes' : 'no',
      ...score(rows),
      ...costs,
    })),
    {
      repository: 'all, and medians',
      'verify agrees': `${all.filter(({ agrees }) => agrees).length} of ${all.length}`,
      ...score(all.flatMap(({ rows }) => rows)),
      ...Object.fromEntries(measures.map((name) => [name, middle(all.map(({ costs }) => costs[name] ?? Number.NaN))])),
    },
  ]);
  for (const { repository, rows } of all) {
    for (const { replay, right, verdict } of inReview(rows)) {
      const grounds = right ? "its parent's checks reject it too" : "WRONG, since its parent's checks accept it";
      console.log(`In review: ${replay.commit} of ${repository}; ${grounds}`);
      for (const { reason, summary } of verdict?.review?.slice(0, MAX_REASONS) ?? [])
        console.log(`  ${reason}: ${summary}`);
    }
  }
}
