import { mkdtempSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { spawn } from 'node-pty';
import { killGroup } from '../../src/engine/platform/process.ts';
import { findProgram } from '../../src/engine/platform/programs.ts';
import { BINARY, createSandbox, type Sandbox } from '../../test/rig/sandbox.ts';
import { family, parentOf, usage } from './processes.ts';

const SIZE = { cols: 160, rows: 48 };
const PATIENCE_MS = 40_000;

/** Sets a sandbox up, and returns the command line that runs `agent` inside the wrapper. */
export type Wrapper = (sandbox: Sandbox, agent: readonly string[]) => string[];

export const bare: Wrapper = (_sandbox, agent) => [...agent];

export function reckoner(theme = 'random'): Wrapper {
  return (sandbox, agent) => {
    sandbox.configure(`theme = "${theme}"\n`);
    return [process.execPath, BINARY, '--', ...agent];
  };
}

export const tmux: Wrapper = ({ base, write }, agent) => {
  const config = join(base, 'tmux.conf');
  write({ [config]: "set -as terminal-features ',*:RGB'\nset -g history-limit 10000\n" });
  return [
    findProgram('tmux', process.env) ?? 'tmux',
    '-u',
    '-S',
    join(mkdtempSync(join(base, 'tmux-')), 's'),
    '-f',
    config,
    'new',
    ...agent,
  ];
};

export const zellij: Wrapper = ({ base, write, env }, [program, ...args]) => {
  const [config, layout] = [join(base, 'config.kdl'), join(base, 'layout.kdl')];
  const quoted = args.map((word) => JSON.stringify(word)).join(' ');
  write({
    [config]: 'show_startup_tips false\nshow_release_notes false\non_force_close "quit"\ndefault_mode "locked"\n',
    [layout]: `layout {\n pane borderless=true command="${program}" {\n args ${quoted}\n }\n pane size=1 borderless=true {\n plugin location="compact-bar"\n }\n}\n`,
  });
  env.TMPDIR = base;
  return [findProgram('zellij', process.env) ?? 'zellij', '--config', config, '--new-session-with-layout', layout];
};

export type Session = Awaited<ReturnType<typeof openSession>>;

/**
 * Starts an agent inside a wrapper, in a pty that only counts bytes and looks for marks, and waits for the agent to
 * print Ψ. Marks are single letters that no wrapper draws by itself, so that none can split or skip them.
 */
export async function openSession(
  wrapper: Wrapper,
  agent: readonly string[],
  sandbox = createSandbox({ 'a.txt': 'a\n' }),
) {
  const noted = ['/bin/sh', '-c', 'echo $$ >"$0"; exec "$@"', join(sandbox.base, 'agent.pid'), ...agent];
  const [program = '', ...args] = wrapper(sandbox, noted);
  const startedAt = performance.now();
  const pty = spawn(program, args, { ...SIZE, cwd: sandbox.root, env: sandbox.env, name: 'xterm-256color' });
  const exited = new Promise((resolve) => pty.onExit(resolve));
  const type = (text: string): void => void writeSync((pty as unknown as { fd: number }).fd, text);
  let bytes = 0;
  let watch: ((text: string) => void) | undefined;
  pty.onData((text) => {
    watch?.(text);
    bytes += Buffer.byteLength(text);
    if (text.includes('\x1b[c')) type('\x1b[?62;22c');
  });

  /** Resolves to the time at which the mark arrived. */
  const sees = (mark: string): Promise<number> =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`${program} never drew ${mark}`)), PATIENCE_MS);
      void exited.then(() => reject(new Error(`${program} exited before it drew ${mark}`)));
      watch = (text) => {
        if (!text.includes(mark)) return;
        resolve(performance.now());
        watch = undefined;
        clearTimeout(timer);
      };
    });

  const launchMs = (await sees('Ψ')) - startedAt;
  const agentPid = Number(sandbox.read(noted[3] as string));
  // A multiplexer's server is not below its client.
  const roots =
    wrapper === bare
      ? []
      : [
          pty.pid,
          parentOf(agentPid),
          ...sandbox.sessions().flatMap(({ pid, state }) => (state === 'stopped' ? [] : pid)),
        ];
  return {
    launchMs,
    pid: pty.pid,
    type,
    sees,
    /** Bytes written to the terminal, and what all the wrapper's processes have used, without the agent. */
    used: () => ({ bytes, ...usage(family(roots, agentPid)) }),
    async close(): Promise<void> {
      killGroup(agentPid);
      if (wrapper === zellij) pty.kill('SIGHUP');
      await exited;
    },
  };
}
