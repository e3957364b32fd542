import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fixKeysOf, isTestPath } from '../src/engine/memory/fixes.ts';
import { MemoryStore } from '../src/engine/memory/store.ts';
import { linesOfKind, parseDiff } from '../src/engine/platform/diff.ts';
import { openWorkspace } from '../src/engine/platform/workspace.ts';
import { openSession } from '../test/rig/checked.ts';

/**
 * Replays a repository's latest commits as turns, and writes what memory kept and injected to a file for labelling:
 *
 *     npx tsx bench/lesson-study.ts REPORT.md REPOSITORY:TURNS...
 *
 * The prompt is the commit's subject. Three turns in four first make the commit with one mistake in it, and then, if a
 * check fails, as it really was. The scripted agent gives no advice, so every first line is Reckoner's own.
 */

const SOURCE = /\.(?:js|ts|py|go|rs)$/;
const TURNS_A_SESSION = 3;

/** Each returns a line as a model might get it wrong, or the same line if it does not apply. */
const MISTAKES: Record<string, (line: string) => string> = {
  'wrong comparison': (line) =>
    line.replace(
      / (===?|!==?|<=?|>=?) /,
      (_, sign) =>
        ` ${{ '<': '<=', '<=': '<', '>': '>=', '>=': '>' }[sign as '<'] ?? (sign[0] === '!' ? '=' : '!') + sign.slice(1)} `,
    ),
  'half a condition': (line) => line.replace(/ (?:&&|\|\|) [^&|(){}]+(?=[){]| \{)/, ''),
  'off by one': (line) =>
    line.replace(/ [+-] 1\b/, '').replace(/([[(:]|, )([01])(?=[\]):,])/, (_, before, n) => before + (1 - n)),
  'swapped arguments': (line) =>
    /\b(?:func|fn|function|def)\b/.test(line) ? line : line.replace(/\(([\w.&]+), ([\w.&]+)\)/, '($2, $1)'),
  'forgotten statement': (line) => (/^\s+(?:[\w.*[\]]+ [-+]?= .*[^{(,]|[\w.]+\(.*\);?)$/.test(line) ? '' : line),
  'forgotten conversion': (line) =>
    line.replace(
      /\.(?:toLowerCase|trim|clone|to_string|chars)\(\)| as (?:f64|usize)|\b(?:int\d*|string|String|strings\.TrimSpace)(?=\()/,
      '',
    ),
  'misspelt name': (line) => line.replace(/\.([a-zA-Z]{4,})([a-z])\(/, '.$1$2$2('),
  'unclosed bracket': (line) => line.replace(/\)(;?)$/, '$1'),
};

let seed = 11;
function pick<T>(list: readonly T[]): T | undefined {
  seed = (seed * 48271) % 2147483647;
  return list[seed % list.length];
}

async function study(source: string, turns: number, report: string) {
  const base = mkdtempSync(join(tmpdir(), 'lesson-study-'));
  const root = join(base, basename(source));
  execFileSync('cp', ['-a', source, root]);
  mkdirSync(join(base, 'home/.reckoner'), { recursive: true });
  // A mistake can make a test wait for ever.
  writeFileSync(join(base, 'home/.reckoner/config.toml'), '[verify]\ntimeout_seconds = 45\n');
  const env = {
    PATH: process.env.PATH ?? '',
    HOME: join(base, 'home'),
    CARGO_HOME: process.env.CARGO_HOME ?? join(homedir(), '.cargo'),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    GOCACHE: join(homedir(), '.cache/go-build'),
  };
  const git = (...args: string[]) => execFileSync('git', args, { cwd: root, env, maxBuffer: 1e8 }).toString();
  const isCode = (path: string) => SOURCE.test(path) && !isTestPath(path) && !/^(?:examples|bench\w*)\//.test(path);
  const codeOf = (commit: string) =>
    parseDiff(git('show', '--format=', commit)).filter(({ path, newPath }) => newPath && isCode(path));
  const commits: string[] = [];
  for (const commit of git('log', '--no-merges', '--format=%H').split('\n')) {
    if (commits.length < turns && commit && codeOf(commit).length > 0) commits.unshift(commit);
  }
  const workspace = () => openWorkspace(root, env);
  const say = (text: string) => appendFileSync(report, `${text}\n\n`);
  say(`# ${basename(source)} at ${git('rev-parse', '--short', 'HEAD').trim()}: ${commits.length} turns`);

  let open: ReturnType<typeof openSession> | undefined;
  let failed = 0;
  for (const [at, commit] of commits.entries()) {
    if (at % TURNS_A_SESSION === 0) await open?.session.dispose();
    git('checkout', '-qf', '--detach', `${commit}^`);
    git('clean', '-qfd');
    if (!open || at % TURNS_A_SESSION === 0) open = openSession({ workspace, write: () => {} });
    const { session, round } = open;
    const prompt = git('show', '-s', '--format=%s', commit).trim();
    const files = codeOf(commit);
    const { stable, relevant } = await session.host.turnStart({ prompt, gated: true });
    await session.host.checkpointed();
    const told = [
      at % TURNS_A_SESSION === 0 ? stable.split('\n\n').slice(2).join('\n\n') : '',
      relevant.replace(/^Now: .*\n*/, ''),
    ];
    for (const { path } of files) {
      await session.host.toolStart({ id: path, name: 'read', kind: 'read', paths: [join(root, path)] });
      told.push((await session.host.toolEnd({ id: path, failed: false })).context ?? '');
    }

    const added = files.flatMap((file) => linesOfKind(file, 'added').map((line) => ({ path: file.path, ...line })));
    const code = added.filter(({ text }) => !/^\s*(?:\/\/|#|\/?\*)/.test(text));
    const ways = Object.entries(MISTAKES).filter(([, make]) => code.some(({ text }) => make(text) !== text));
    const [name, make] = (at % 4 === 3 ? undefined : pick(ways)) ?? [];
    const spot = make && pick(code.filter(({ text }) => make(text) !== text));
    const asItWas = () => git('restore', `--source=${commit}`, '--worktree', '.');
    const first = await round(() => {
      asItWas();
      if (!spot || !make) return;
      const lines = readFileSync(join(root, spot.path), 'utf8').split('\n');
      lines[spot.newLine - 1] = make(spot.text);
      writeFileSync(join(root, spot.path), lines.join('\n'));
    });
    const last = first.feedback ? await round(asItWas, { outcome: 'completed', canContinue: false }) : first;
    // The commit itself may fail today's tools. That is no mistake of the agent's.
    session.accept();
    failed += Number(first.status === 'failed');
    console.log(`${basename(source)} ${at + 1}: ${name ?? 'no mistake'}, ${first.status}, then ${last.status}`);
    const injected = told.filter(Boolean).join('\n\n');
    say(
      `## Turn ${at + 1}: ${prompt}\n\nChanges: ${files.map(({ path, hunks }) => `${path} (${[...new Set(hunks.map(({ heading }) => heading))].join('; ').slice(0, 300)})`).join(', ')}`,
    );
    say(injected ? `Injected (${injected.length} characters):\n\n~~~~text\n${injected}\n~~~~` : 'Nothing injected.');
  }
  await open?.session.dispose();

  const lessons = new MemoryStore(workspace()).entries().filter(({ category }) => category === 'mistakes');
  const keys = lessons.flatMap((entry) => fixKeysOf(entry)[0] ?? []);
  const file = join(root, '.reckoner/memory/mistakes.md');
  say(`## The lessons of ${basename(source)}\n\n~~~~text\n${existsSync(file) ? readFileSync(file, 'utf8') : ''}\n~~~~`);
  console.log(
    `${basename(source)}: ${failed} failing turns, ${lessons.length} lessons, ${keys.length - new Set(keys).size} with the same fix`,
  );
  rmSync(base, { recursive: true, force: true });
}

const [report, ...repositories] = process.argv.slice(2);
if (!report || repositories.length === 0) throw new Error('Usage: lesson-study.ts REPORT.md REPOSITORY:TURNS...');
writeFileSync(report, '');
for (const each of repositories) {
  const [path = '', turns = '33'] = each.split(':');
  await study(resolve(path), Number(turns), report);
}
