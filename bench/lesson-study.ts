import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { ADVICE_REQUEST } from '../src/engine/memory/advice.ts';
import { MemoryStore } from '../src/engine/memory/store.ts';
import { openWorkspace } from '../src/engine/platform/workspace.ts';
import { openSession, YES } from '../test/rig/checked.ts';
import { type Played, writeSheets } from './lesson-study/sheets.ts';

/**
 * Plays commits of real repositories as turns, under their real checks, and writes what memory kept and injected to
 * sheets for labelling:
 *
 *     npx tsx bench/lesson-study.ts FOLDER SCRIPT.json...
 *
 * A script quotes its repository's code, so none is kept here.
 */
interface Script {
  /** A clean clone with its packages installed, relative to the script. */
  readonly checkout: string;
  /** Files that every turn gets from HEAD, such as the settings of tools that are installed only at their latest. */
  readonly asAtHead?: readonly string[];
  readonly toolchain?: string;
  readonly turns: readonly Turn[];
}

/** The prompt is the commit's subject, and the agent's last attempt is the commit itself. */
interface Turn {
  readonly commit: string;
  /** What the user adds to the prompt. */
  readonly say?: string;
  /** Commands that the agent runs after its first attempt. */
  readonly run?: readonly string[];
  /** How the first attempt differs from the commit, and the files that it left alone. */
  readonly wrong?: readonly (readonly [path: string, right: string, wrong: string])[];
  readonly forgot?: readonly string[];
  /** The agent's answer to a fix round. */
  readonly reply?: string;
  /** The user's next prompt, about what no check caught. If Reckoner offers to keep it, they say yes. */
  readonly correction?: string;
}

const TURNS_A_SESSION = 3;

async function study(file: string): Promise<Played> {
  const { checkout, asAtHead = [], toolchain, turns }: Script = JSON.parse(readFileSync(file, 'utf8'));
  const root = resolve(dirname(file), checkout);
  const own = join(root, '.reckoner');
  const git = (...args: string[]) => execFileSync('git', args, { cwd: root, encoding: 'utf8', maxBuffer: 1e8 }).trim();
  if (git('status', '--porcelain') || existsSync(own)) throw new Error(`${root} has changes, which would be lost.`);
  const head = git('rev-parse', '--short', 'HEAD');
  const home = mkdtempSync(join(tmpdir(), 'lesson-study-'));
  const workspace = () => openWorkspace(root, { ...process.env, RECKONER_HOME: home });
  const restore = (source: string, ...paths: string[]) => git('restore', `--source=${source}`, '--', ...paths);

  function goTo(commit: string) {
    git('checkout', '-qf', '--detach', commit);
    git('clean', '-qfd', '-e', '.reckoner');
  }

  function makeCommit({ commit }: Turn) {
    restore(commit, '.');
    if (asAtHead.length > 0) restore(head, ...asAtHead);
  }

  function makeFirstAttempt(turn: Turn) {
    makeCommit(turn);
    if (turn.forgot) restore('HEAD', ...turn.forgot);
    for (const [path, right, wrong] of turn.wrong ?? []) {
      const text = readFileSync(join(root, path), 'utf8');
      const at = text.lastIndexOf(right);
      if (at < 0) throw new Error(`${path} at ${turn.commit} does not hold ${JSON.stringify(right)}.`);
      writeFileSync(join(root, path), text.slice(0, at) + wrong + text.slice(at + right.length));
    }
  }

  async function play({ session, round, all }: ReturnType<typeof openSession>, turn: Turn) {
    const { host } = session;
    const prompt = [git('show', '-s', '--format=%s', turn.commit), turn.say].filter(Boolean).join('\n\n');
    const before = session.memory.entries();
    const { stable, relevant } = await host.turnStart({ prompt, gated: true });
    await host.checkpointed();
    const told = [relevant];
    for (const path of git('diff', '--name-only', '--diff-filter=M', 'HEAD', turn.commit).split('\n')) {
      await host.toolStart({ id: path, name: 'read', kind: 'read', paths: [join(root, path)] });
      told.push((await host.toolEnd({ id: path, failed: false })).context ?? '');
    }
    const paths = git('diff', '--name-only', 'HEAD', turn.commit)
      .split('\n')
      .map((path) => join(root, path));
    await host.toolStart({ id: 'edit', name: 'edit', kind: 'edit', paths });
    makeFirstAttempt(turn);
    told.push((await host.toolEnd({ id: 'edit', failed: false })).context ?? '');
    for (const command of turn.run ?? []) {
      const { veto } = await host.toolStart({ id: command, name: 'bash', kind: 'shell', paths: [], command });
      told.push(veto ?? '');
      if (veto) continue;
      const { status, stdout, stderr } = spawnSync('bash', ['-c', command], { cwd: root, encoding: 'utf8' });
      await host.toolEnd({ id: command, failed: status !== 0, output: stdout + stderr });
    }
    const first = await round();
    const early = [stable, ...told].join('\n');
    told.push(
      /^Reckoner remembers this\..*/ms.exec(first.feedback?.replace(ADVICE_REQUEST, '') ?? '')?.[0].trim() ?? '',
    );
    let last = first;
    if (first.feedback) last = await round(() => makeCommit(turn), { canContinue: false, reply: turn.reply });
    if (turn.correction) {
      told.push((await host.turnStart({ prompt: turn.correction, gated: true })).relevant);
      await host.checkpointed();
      last = await round(() => makeCommit(turn), { canContinue: false });
      if (all('offer').at(-1)?.yes?.command?.startsWith('memory keep')) await session.answerOffer('yes');
    }
    // The commit itself may fail today's tools. That is no mistake of the agent's.
    session.checking.accept();
    console.log(`${basename(root)} ${turn.commit}: ${first.status}, then ${last.status}`, first.introduced.slice(0, 2));
    for (const { id, summary, repeatCount } of before) {
      const now = session.memory.entries().find((entry) => entry.id === id);
      if (!now || now.repeatCount === repeatCount) continue;
      const given = early.includes(summary)
        ? 'before the checks'
        : told.join().includes(summary)
          ? 'after them'
          : 'never';
      console.log(`  made again; its lesson was given in this turn ${given}: ${summary}`);
    }
    const diff = git('show', '--format=', '-U2', turn.commit);
    return { ...turn, prompt, diff, stable, told };
  }

  try {
    mkdirSync(own);
    if (toolchain) writeFileSync(join(own, 'toolchain.toml'), toolchain);
    const sessions: Played['sessions'] = [];
    for (let at = 0; at < turns.length; at += TURNS_A_SESSION) {
      let agent: ReturnType<typeof openSession> | undefined;
      const played = [];
      for (const turn of turns.slice(at, at + TURNS_A_SESSION)) {
        goTo(`${turn.commit}^`);
        if (asAtHead.length > 0) restore(head, ...asAtHead);
        agent ??= openSession({ workspace, write() {} }, YES);
        played.push(await play(agent, turn));
      }
      await agent?.session.dispose();
      sessions.push(played);
    }
    return { name: `${basename(root)} at ${head}`, sessions, entries: new MemoryStore(workspace()).entries() };
  } finally {
    goTo(head);
    for (const folder of [own, home]) rmSync(folder, { recursive: true, force: true });
  }
}

const [folder, ...scripts] = process.argv.slice(2);
if (!folder || scripts.length === 0) throw new Error('Usage: lesson-study.ts FOLDER SCRIPT.json...');
for (const script of scripts) writeSheets(folder, await study(script));
