import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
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
  const answer = `case $* in
    "pr create"*) cat > "$SCRATCH/body"; echo https://forge.invalid/acme/shop/pull/1;;
    "pr view"*) node -p 'JSON.stringify({ body: fs.readFileSync(process.env.SCRATCH + "/body", "utf8") })';;
    *PATCH*) node -p 'JSON.parse(fs.readFileSync(0)).body' > "$SCRATCH/body";;
  esac`;
  factory.write({
    [join(factory.bin, 'gh')]: `#!/bin/sh\necho "$*" >> "$SCRATCH/gh"\n${script}\n${answer}\n`,
  });
  return { calls: () => factory.read('../gh'), body: () => factory.read('../body') };
}
