import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { defer } from './cleanup.ts';
import { BINARY, createSandbox } from './sandbox.ts';

export type Factory = ReturnType<typeof createFactory>;

/** A sandbox whose project is a clone of a bare origin named `shop`. Its tasks run unconfined. */
export function createFactory(files: Record<string, string> = { 'README.md': '# Shop\n' }, config = '') {
  const sandbox = createSandbox(files);
  const { base, env, git, home } = sandbox;
  const origin = join(base, 'shop.git');
  git('clone', '-q', '--bare', '.', origin);
  git('-C', origin, 'config', 'uploadpack.allowFilter', 'true');
  git('remote', 'add', 'origin', origin);
  git('fetch', '-q', 'origin');
  sandbox.configure(`${config}\n[confinement]\nenabled = false\n`);
  env.SCRATCH = base;
  const bare = join(home, '.reckoner/repos/shop.git');
  const gitIn =
    (directory: string) =>
    (...args: string[]) =>
      execFileSync('git', ['--git-dir', directory, ...args], { env, encoding: 'utf8', stdio: 'pipe' }).trim();

  /** Runs a command with `--json`. The report's fields come with its exit code. */
  async function json(...args: string[]) {
    const { code, stdout, stderr } = await sandbox.reckoner('--json', ...args);
    if (!stdout) throw new Error(`reckoner ${args[0]} exited with ${code}: ${stderr}`);
    return Object.assign(JSON.parse(stdout), { code, stderr });
  }

  return {
    ...sandbox,
    origin,
    bare,
    inOrigin: gitIn(origin),
    inBare: gitIn(bare),
    json,
    /** Makes a shell script the agent. It has its prompt in `$prompt`, and each prompt is kept for `prompts()`. */
    agent(script: string) {
      const preamble = 'prompt=$(cat); printf "%s\\0" "$prompt" >> "$SCRATCH/prompts"';
      sandbox.write({ [join(sandbox.bin, 'agent')]: `#!/bin/sh\n${preamble}\n${script}\n` });
    },
    prompts: () =>
      existsSync(join(base, 'prompts')) ? readFileSync(join(base, 'prompts'), 'utf8').split('\0').slice(0, -1) : [],
    /** Runs a task in the project's repository with that agent. */
    task: (...args: string[]) => json('task', '.', ...args, '--', 'agent'),
    /** A file outside the project. Returns its path. */
    file(name: string, content: string) {
      sandbox.write({ [join(base, name)]: content });
      return join(base, name);
    },
    rows: (logs: string, name: string) =>
      readFileSync(join(logs, `${name}.jsonl`), 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    /** Starts the binary and does not wait for it. */
    start(...args: string[]) {
      const child = spawn(process.execPath, [BINARY, ...args], {
        cwd: sandbox.root,
        env,
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      const [exited, stdout] = [once(child, 'exit'), readAll(child.stdout)];
      defer(() => child.kill('SIGKILL'));
      return { child, exited, stdout };
    },
  };
}

/** Puts a gh on the PATH that runs `script`, opens every pull request, and keeps what it was told. */
export function scriptGh(factory: Factory, script = '') {
  const answer = 'case $2 in create|edit) cat > "$SCRATCH/body"; echo https://forge.invalid/pull/1;; esac';
  factory.write({ [join(factory.bin, 'gh')]: `#!/bin/sh\necho "$*" >> "$SCRATCH/gh"\n${script}\n${answer}\n` });
  return { calls: () => factory.read('../gh'), body: () => factory.read('../body') };
}

interface PullRequest {
  readonly title: string;
  readonly body: string;
  readonly baseRefName: string;
  readonly headRefName: string;
  readonly url: string;
}

/**
 * Stands in for GitHub on loopback, for the real gh. The project's origin gets an address on `github.localhost`,
 * which git maps back to the bare origin and gh reaches through this server as its proxy.
 */
export async function startGitHub(factory: Factory) {
  const address = 'http://github.localhost/acme/shop.git';
  const pulls: PullRequest[] = [];
  const github = {
    pulls,
    address,
    /** Runs once a pull request exists, before gh hears of it. */ onCreate: async () => {},
  };
  const repository = {
    ...{ id: 'R_1', name: 'shop', owner: { login: 'acme' }, viewerPermission: 'WRITE' },
    defaultBranchRef: { name: 'main' },
  };

  async function answer(query: string, variables: { input: PullRequest; headRefName?: string; headBranch?: string }) {
    if (query.includes('createPullRequest')) {
      const pull = { ...variables.input, url: `http://github.localhost/acme/shop/pull/${pulls.length + 1}` };
      pulls.push(pull);
      await github.onCreate();
      return { createPullRequest: { pullRequest: { id: `PR_${pulls.length}`, url: pull.url } } };
    }
    const nodes = pulls.filter(({ headRefName }) => headRefName === (variables.headRefName ?? variables.headBranch));
    if (query.includes('pullRequests('))
      return { repository: { pullRequests: { totalCount: nodes.length, nodes, pageInfo: {} } } };
    if (query.includes('repo_000')) return { viewer: { login: 'test' }, repo_000: repository };
    return query.includes('repository(') ? { repository } : { viewer: { login: 'test' } };
  }

  const server = createServer(async (request, response) => {
    const { query = '', variables = {} } = JSON.parse((await readAll(request)) || '{}');
    const authorised = request.headers.authorization?.endsWith(' dummy');
    const data = authorised && (await answer(query, variables).catch(() => undefined));
    response.writeHead(data ? 200 : authorised ? 502 : 401, {
      'content-type': 'application/json',
      'x-oauth-scopes': 'repo, read:org',
    });
    response.end(JSON.stringify(data ? { data } : { message: 'No' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(() => server.close().closeAllConnections());

  const proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  Object.assign(factory.env, {
    GH_HOST: 'github.localhost',
    GH_TOKEN: 'dummy',
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    NO_PROXY: '127.0.0.1',
    GH_TELEMETRY: 'false',
  });
  factory.git('config', '--global', `url.file://${factory.origin}.insteadOf`, address);
  factory.git('remote', 'set-url', 'origin', address);
  return github;
}
