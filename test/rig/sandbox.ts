import { execFile, execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { eventually } from '../../src/app/sessions/ask.ts';
import { isRunning, listSessions } from '../../src/app/sessions/records.ts';
import { openWorkspace } from '../../src/engine/platform/workspace.ts';
import { defer } from './cleanup.ts';

export const REPOSITORY = resolve(import.meta.dirname, '../..');
export const BINARY = process.env.INSTALLED_BINARY ?? join(REPOSITORY, 'bin/reckoner.js');

/** What Node is given for a command that starts a session. */
export const SESSION_FLAGS = process.env.TEST_SESSION_FLAG ? [process.env.TEST_SESSION_FLAG] : [];

/** One process for all the steps, without git's sample hooks and upkeep, since nearly every test pays for this. */
const FIRST_COMMIT = `git init -q -b main --template= && git add -A &&
  exec git -c maintenance.auto=false commit -q --allow-empty -m start`;

export type Sandbox = ReturnType<typeof createSandbox>;

/** A scratch project and HOME, with an environment that takes nothing from this machine's. Gone after the test. */
export function createSandbox(files: Record<string, string> = {}, { git: inGit = true } = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'rk-test-')));
  const [root, home, bin] = [join(base, 'project'), join(base, 'home'), join(base, 'bin')];
  for (const directory of [root, home, bin]) mkdirSync(directory);
  symlinkSync(process.execPath, join(bin, 'node'));
  defer(() => rmSync(base, { recursive: true, force: true, maxRetries: 10 }));
  defer(() => endSessions(env.RECKONER_HOME ?? join(home, '.reckoner')));
  const env: Record<string, string> = {
    HOME: home,
    PATH: [bin, '/usr/bin', '/bin'].join(delimiter),
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    LANG: 'C.UTF-8',
  };

  /** Paths are relative to the project, or absolute. A file that starts with `#!` is made executable. */
  function write(entries: Record<string, string | Buffer>) {
    for (const [name, data] of Object.entries(entries)) {
      mkdirSync(dirname(resolve(root, name)), { recursive: true });
      writeFileSync(resolve(root, name), data, { mode: data.slice(0, 2).toString() === '#!' ? 0o755 : 0o644 });
    }
  }
  const git = (...args: string[]) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' });

  write({ ...files, [join(home, '.gitconfig')]: '[user]\nname = Test\nemail = test@example.invalid\n' });
  if (inGit) {
    execFileSync('/bin/sh', ['-c', FIRST_COMMIT], { cwd: root, env, stdio: 'pipe' });
    for (const folder of ['hooks', 'info']) mkdirSync(join(root, '.git', folder), { recursive: true });
  }

  return {
    base,
    root,
    home,
    /** First on PATH. */
    bin,
    env,
    write,
    git,
    read: (name: string) => readFileSync(resolve(root, name), 'utf8'),
    exists: (name: string) => existsSync(resolve(root, name)),
    configure: (toml: string) => write({ [join(home, '.reckoner/config.toml')]: toml }),
    sessions: () => listSessions(env.RECKONER_HOME ?? join(home, '.reckoner')),
    workspace: () => openWorkspace(root, env),
    /** Runs the built binary without a terminal. */
    reckoner: (...args: string[]) =>
      new Promise<{ code: number | null; stdout: string; stderr: string }>((done) => {
        const child = execFile(
          process.execPath,
          [...(args[0] === 'new' ? SESSION_FLAGS : []), BINARY, ...args],
          { cwd: root, env, maxBuffer: 1 << 26 },
          (_error, stdout, stderr) => done({ code: child.exitCode, stdout, stderr }),
        );
        child.stdin?.end();
      }),
  };
}

/** Sessions outlive their terminals, so a test's own are ended by their process ids. */
async function endSessions(home: string) {
  for (const { id, pid, state } of existsSync(join(home, 'sessions')) ? listSessions(home) : []) {
    if (state === 'stopped') continue;
    process.kill(pid, 'SIGTERM');
    if (!(await eventually(() => !isRunning(home, id), 30_000))) process.kill(pid, 'SIGKILL');
  }
}

/** A project with the real tsc installed, and one type error that is already there. */
export function createTypeScriptSandbox(files: Record<string, string> = {}) {
  const sandbox = createSandbox({
    '.gitignore': 'node_modules\n',
    'tsconfig.json': '{ "compilerOptions": { "strict": true, "types": [] }, "include": ["src"] }\n',
    'src/old.ts': 'export const old: boolean = 1;\n',
    ...files,
  });
  mkdirSync(join(sandbox.root, 'node_modules/.bin'), { recursive: true });
  symlinkSync(join(REPOSITORY, 'node_modules/typescript'), join(sandbox.root, 'node_modules/typescript'));
  symlinkSync('../typescript/bin/tsc', join(sandbox.root, 'node_modules/.bin/tsc'));
  return sandbox;
}
