import { spawn } from 'node-pty';
import { bareTerminal } from './bare-terminal.ts';
import { defer } from './cleanup.ts';
import { BINARY, type Sandbox, SESSION_FLAGS } from './sandbox.ts';

export const KEYS = { leader: '\x1c', ctrlT: '\x14', ctrlC: '\x03', enter: '\r', escape: '\x1b' };

/** Only ends a wait that would never be met, with the screen in the error. */
const PATIENCE_MS = Number(process.env.TEST_PATIENCE_MS ?? 90_000);

export type Driver = ReturnType<typeof startInTerminal>;

/** Runs the built binary in a real pty. */
export function startReckoner(sandbox: Sandbox, args: string[], size = { cols: 100, rows: 30 }) {
  return startInTerminal(sandbox, [process.execPath, ...SESSION_FLAGS, BINARY, ...args], size);
}

/** Runs any command in a real pty, and emulates the screen that a user would see. */
export function startInTerminal(sandbox: Sandbox, [program, ...args]: string[], size = { cols: 100, rows: 30 }) {
  const terminal = bareTerminal(size);
  const pty = spawn(program, args, { ...size, cwd: sandbox.root, env: sandbox.env, name: sandbox.env.TERM });
  const watchers = new Set<() => void>();
  let output = '';
  let running = true;

  terminal.onData((reply) => running && pty.write(reply));
  pty.onData((data) => {
    output += data;
    terminal.write(data, () => {
      for (const watcher of watchers) watcher();
    });
  });
  const exited = new Promise<number>((resolve) =>
    pty.onExit(({ exitCode, signal }) => {
      running = false;
      terminal.write('', () => resolve(signal ? 128 + signal : exitCode));
    }),
  );
  defer(async () => {
    if (running) pty.kill('SIGHUP');
    await exited;
  });

  function lines() {
    const { active } = terminal.buffer;
    return Array.from(
      { length: terminal.rows },
      (_, y) => active.getLine(active.baseY + y)?.translateToString(true) ?? '',
    );
  }
  const screen = () => lines().join('\n');

  /** Resolves when the screen shows the text, or when the function is true after some output. */
  function waitFor(wanted: string | RegExp | ((screen: string) => boolean)) {
    const met = (text: string) =>
      typeof wanted === 'string' ? text.includes(wanted) : wanted instanceof RegExp ? wanted.test(text) : wanted(text);
    return new Promise<void>((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`Never saw ${wanted} in:\n${screen()}`)), PATIENCE_MS);
      const watcher = () => {
        // A terminal does not show half of a synchronized frame.
        if ((running && terminal.modes.synchronizedOutputMode) || !met(screen())) return;
        clearTimeout(timer);
        watchers.delete(watcher);
        resolve();
      };
      watchers.add(watcher);
      watcher();
    });
  }

  /** The exit code. A process that never exits fails with the screen in the error. */
  const ended = () => waitFor(() => !running).then(() => exited);
  void exited.then(() => {
    for (const watcher of watchers) watcher();
  });

  return {
    terminal,
    pty,
    get exited() {
      return ended();
    },
    lines,
    screen,
    waitFor,
    /** Every byte that was written to the terminal. */
    output: () => output,
    press: (...keys: string[]) => pty.write(keys.join('')),
    /** Types a line, and presses Enter once it shows. */
    async submit(text: string) {
      pty.write(text);
      await waitFor(text);
      pty.write(KEYS.enter);
    },
    resize(cols: number, rows: number) {
      terminal.resize(cols, rows);
      pty.resize(cols, rows);
    },
  };
}
