import { execFile } from 'node:child_process';
import { copyFileSync, mkdirSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { callOwnTool, connectHooks } from '../src/engine/agents/hooks/socket-client.ts';
import { SOCKET_VARIABLE } from '../src/engine/agents/hooks/socket-protocol.ts';
import { BINARY, createSandbox, REPOSITORY, type Sandbox } from '../test/rig/sandbox.ts';
import { connectMcp } from '../test/rig/tools.ts';
import { median, printTable, timed } from './measure.ts';
import { keyEcho, WORKLOAD } from './terminal/key-echo.ts';
import { openSession, tmux, type Wrapper } from './terminal/wrappers.ts';

const FILES = Number(process.env.BENCH_FILES ?? 6000);
const RUNS = 3;
/** From a rare name to no name at all, which leaves no file unparsed. */
const PATTERNS = ['JSON.parse($A)', 'throw new Error($M)', '$A === $A', '$F($A)'];

type Call = (name: string, input: Record<string, unknown>) => Promise<unknown>;

/** A project of the installed packages' JavaScript and TypeScript, taken in the order of their paths. */
function corpus(): { sandbox: Sandbox; files: number; megabytes: number } {
  const sandbox = createSandbox();
  const from = realpathSync(join(REPOSITORY, 'node_modules'));
  const sources = readdirSync(from, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.[cm]?[jt]s$/.test(entry.name))
    .map((entry) => relative(from, join(entry.parentPath, entry.name)))
    // ast-grep skips hidden folders, and Reckoner nested dependencies.
    .filter((path) => !/(^|\/)(\.|node_modules\/)/.test(path))
    .sort()
    .slice(0, FILES);
  let bytes = 0;
  for (const path of sources) {
    mkdirSync(dirname(join(sandbox.root, path)), { recursive: true });
    copyFileSync(join(from, path), join(sandbox.root, path));
    bytes += statSync(join(from, path)).size;
  }
  sandbox.git('add', '-A');
  sandbox.git('commit', '-qm', 'packages');
  return { sandbox, files: sources.length, megabytes: Math.round(bytes / 1e6) };
}

/** The native program itself, without the Node script that npm puts in front of it. */
function astGrepProgram(): string {
  const platform = `${process.platform}-${process.arch}${process.platform === 'linux' ? '-gnu' : ''}`;
  const require = createRequire(import.meta.url);
  const fromWrapper = createRequire(require.resolve('@ast-grep/cli/package.json'));
  return join(dirname(fromWrapper.resolve(`@ast-grep/cli-${platform}/package.json`)), 'ast-grep');
}

const dropCache = ({ home }: Sandbox): void => rmSync(join(home, '.reckoner/cache'), { recursive: true, force: true });

async function run({ root, env }: Sandbox, program: string, ...args: string[]): Promise<string> {
  const running = promisify(execFile)(program, args, { cwd: root, env, maxBuffer: 1 << 30 });
  running.child.stdin?.end();
  // ast-grep exits 1 when nothing matches.
  return (await running.catch((error) => (error.code === 1 && !error.stderr ? error : Promise.reject(error)))).stdout;
}

/** The median time of each contender, run in turns. */
async function race<Name extends string>(contenders: Record<Name, () => unknown>): Promise<Record<Name, number>> {
  const entries = Object.entries<() => unknown>(contenders).map(([name, work]) => ({
    name,
    work,
    times: [] as number[],
  }));
  for (let round = 0; round < RUNS; round++) for (const { work, times } of entries) times.push(await timed(work));
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}

async function searching(sandbox: Sandbox, call: Call): Promise<void> {
  // The first run of a command fills the code cache.
  await run(sandbox, process.execPath, BINARY, 'sg_search', 'unheardOf()');
  const rows = [];
  for (const pattern of PATTERNS) {
    let found = '';
    const { peer, cli, tool } = await race({
      peer: () => run(sandbox, astGrepProgram(), 'run', '-l', 'js', '-p', pattern, '.'),
      cli: async () => (found = await run(sandbox, process.execPath, BINARY, 'sg_search', '-l', 'js', pattern)),
      tool: () => call('sg_search', { pattern, lang: 'js' }),
    });
    rows.push({
      Pattern: `\`${pattern}\``,
      Matches: /^(\d+) match/m.exec(found.slice(-500))?.[1] ?? '0',
      'ast-grep, ms': peer,
      'CLI, ms': cli,
      'Tool call, ms': tool,
      'CLI × ast-grep': cli / peer,
      'Tool × ast-grep': tool / peer,
    });
  }
  printTable(rows);
}

async function mapping(sandbox: Sandbox, call: Call): Promise<void> {
  const ways = {
    CLI: () => run(sandbox, process.execPath, BINARY, 'repo_map', 'symbols'),
    'Tool call': () => call('repo_map', { mode: 'symbols' }),
  };
  const rows = [];
  for (const [name, map] of Object.entries(ways)) {
    dropCache(sandbox);
    const cold = await timed(map);
    const { warm } = await race({ warm: map });
    sandbox.write({ 'edited.ts': `export const edited = '${name}';\n` });
    rows.push({
      repo_map: name,
      'Cold, ms': cold,
      'Warm, ms': warm,
      'One edit, ms': await timed(map),
      'Warm ÷ cold': warm / cold,
    });
  }
  printTable(rows);
}

/** Key echo while a tool runs without pause: in the cockpit's own session, and beside tmux through `reckoner mcp`. */
async function typing(sandbox: Sandbox, mcp: Call): Promise<void> {
  const noted = join(sandbox.base, 'socket');
  const cockpit: Wrapper = (_sandbox, agent) => [process.execPath, BINARY, '--agent', 'demo', '--', ...agent];
  const agent = ['/bin/sh', '-c', `printf %s "$${SOCKET_VARIABLE}" >"$0"; exec "$@"`, noted, ...WORKLOAD, 'stream'];
  const loads: Record<string, (call: Call) => Promise<unknown>> = {
    nothing: () => delay(50),
    sg_search: (call) => call('sg_search', { pattern: '$A === $A' }),
    'a cold repo_map': (call) => {
      dropCache(sandbox);
      return call('repo_map', {});
    },
  };
  async function measure(wrapper: Wrapper): Promise<{ median: number; p95: number }[]> {
    const session = await openSession(wrapper, agent, sandbox);
    process.env[SOCKET_VARIABLE] = sandbox.read(noted);
    const hooks = wrapper === cockpit ? await connectHooks(() => {}) : undefined;
    const call: Call = hooks ? (name, input) => callOwnTool(hooks, name, input) : mcp;
    // The first key starts the first checkpoint, which is not what this measures.
    await keyEcho(session, 5);
    await delay(4000);
    const figures = [];
    for (const load of Object.values(loads)) {
      let measuring = true;
      const working = (async () => {
        while (measuring) await load(call);
      })();
      figures.push(await keyEcho(session, 300));
      measuring = false;
      await working;
    }
    hooks?.close();
    await session.close();
    return figures;
  }
  const [theirs, ours] = [await measure(tmux), await measure(cockpit)];
  delete process.env[SOCKET_VARIABLE];
  printTable(
    Object.keys(loads).map((name, at) => ({
      'Key echo during': name,
      'tmux median, ms': theirs[at].median,
      'tmux p95, ms': theirs[at].p95,
      'Reckoner median, ms': ours[at].median,
      'Reckoner p95, ms': ours[at].p95,
      'Median × tmux': ours[at].median / theirs[at].median,
      'p95 × tmux': ours[at].p95 / theirs[at].p95,
    })),
  );
}

/** BENCH_FILES sets the size of the tree. */
export default async function benchmark(): Promise<void> {
  const { sandbox, files, megabytes } = corpus();
  console.log(`${files} source files of npm packages, ${megabytes} MB.\n`);
  const mcp = await connectMcp(sandbox);
  const call: Call = async (name, input) => {
    const { text, failed } = await mcp.call(name, input);
    if (failed) throw new Error(text);
  };
  await searching(sandbox, call);
  await mapping(sandbox, call);
  await typing(sandbox, call);
}
