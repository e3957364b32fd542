import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ToolCall } from '../../agents/events.ts';
import type { ToolEnd } from '../../agents/host.ts';
import { createRuntimeDir } from '../../agents/registry.ts';
import { BUBBLEWRAP } from '../../platform/confine/bubblewrap.ts';
import { whyNotStarting } from '../../platform/confine/trial.ts';
import { findProgram } from '../../platform/programs.ts';
import { atDeath } from '../../platform/tether.ts';
import { shellQuote } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { Confinement } from '../rules.ts';
import { outcomeIn, type Run, writeScript } from './script.ts';
import { findSecretFiles } from './secret-files.ts';

/**
 * Plan mode's read-only sandbox. The agent's command `./report.sh` is replaced by two lines:
 *
 *     /tmp/reckoner-a1b2c3/read-only 7; exit
 *     ./report.sh
 *
 * The first runs the script of call 7, which holds the command. The shell never reaches the second. It is there so that
 * the agent's own rules still see the command, and its prompt shows it.
 */
const FIRST_LINE = /^\S*\/reckoner-\w+\/read-only'? \d+; exit\n/;
const LAUNCHER = '#!/bin/sh\n. "$(dirname "$0")/$1/run"\n';

/** The original of a rewritten command. Some agents show their model the rewritten one, and it may send that again. */
export const originalOf = (command: string): string => command.replace(FIRST_LINE, '');

/** A pipe or a careless script hides the exit code, but not these words. */
const HINDERED =
  /read-only file system|\b(EROFS|EPERM|EACCES|ENETUNREACH|EAI_AGAIN|ECONNREFUSED)\b|operation not permitted|permission denied|network is unreachable|(could not|couldn't) (resolve|connect)|name resolution|connection refused|command not found/i;

/** Often a function of the agent's shell. Without it a pipeline goes on, and gives a wrong answer. */
const SHELL_FUNCTION = /(?:^|[;&|(])\s*(rg|nvm|sdk)\s/m;

const LIMITS: Readonly<Record<Confinement, string>> = {
  offline: 'without the network, secret files or other processes',
  online: "without the project's secret files or other processes",
};
const AGAIN = 'run the same command again, and the user will be asked';

export interface Ending {
  /** The sandbox may be why it did not work. */
  readonly hindered: boolean;
  /** One line for the agent. */
  readonly news: string;
}

/** A call that was given to the sandbox, and the folder of its script. */
interface Confined {
  readonly call: ToolCall;
  readonly confinement: Confinement;
  readonly folder: string;
}

const keyOf = ({ command, cwd }: ToolCall): string => `${cwd}\n${command}`;

export class ReadOnlySandbox {
  private folder?: { readonly path: string; keep(): void };
  private obstacle?: Promise<string | undefined>;
  private runs = 0;
  private readonly running = new Map<string, Confined>();
  private readonly hindered = new Set<string>();

  constructor(private readonly workspace: Workspace) {}

  /** Why it cannot start here, if it cannot. The trial also makes sure that a write is refused. */
  whyUnavailable(): Promise<string | undefined> {
    const { cwd, env, confine } = this.workspace;
    if (confine) return Promise.resolve('a task has a sandbox of its own');
    if (process.platform !== 'darwin' && !findProgram(BUBBLEWRAP[0], env))
      return Promise.resolve('bubblewrap is not installed');
    this.obstacle ??= whyNotStarting(() => {
      const path = shellQuote(this.path);
      const { line } = this.prepare({
        command: `test -d ${path} && ! mkdir ${path}/x`,
        cwd,
        hidden: [],
        offline: true,
      });
      return ['sh', '-c', line];
    }, this.workspace);
    return this.obstacle;
  }

  /** Whether this command has failed in here, so that it is for the user to decide. */
  hasHindered(call: ToolCall): boolean {
    return this.hindered.has(keyOf(call));
  }

  /** The command to run in its place, or `undefined` if it cannot be confined. */
  async confine(call: ToolCall, confinement: Confinement, hidesSecrets: boolean): Promise<string | undefined> {
    const { command, cwd = this.workspace.cwd } = call;
    if (!command || (await this.whyUnavailable())) return undefined;
    const [, needed] = SHELL_FUNCTION.exec(command) ?? [];
    if (needed && !findProgram(needed, this.workspace.env)) return undefined;
    const offline = confinement === 'offline';
    // A query that may use the network may need its login too.
    const hidden = hidesSecrets ? findSecretFiles(this.workspace, !offline) : [];
    if (!hidden) return undefined;
    try {
      const { line, folder } = this.prepare({ command, cwd, hidden, offline });
      this.running.set(call.id, { call, confinement, folder });
      return `${line}; exit\n${command}`;
    } catch {
      // With no room for the script, the user can still be asked.
      return undefined;
    }
  }

  /** How a call ended, if it was given to the sandbox. */
  ended({ id, failed, output = '' }: ToolEnd): Ending | undefined {
    const run = this.running.get(id);
    if (!run) return undefined;
    this.running.delete(id);
    const { started, code } = outcomeIn(run.folder);
    if (code !== undefined) rmSync(run.folder, { recursive: true, force: true });
    if (!started) {
      const refusedByAgent = failed && code === undefined && !output.includes(this.path);
      if (refusedByAgent) return { hindered: true, news: '' };
      this.obstacle = Promise.resolve("it did not start in the agent's shell");
      return { hindered: true, news: `Plan mode's read-only sandbox did not start. If the command failed, ${AGAIN}.` };
    }
    const ran = `Plan mode ran this read-only, ${LIMITS[run.confinement]}, in a fresh bash (no shell functions, and no cd lasts).`;
    // A linter that has findings fails too, and says why.
    const isUnexplained = (failed || code) && (run.confinement === 'offline' || !output.trim());
    if (!isUnexplained && !HINDERED.test(output)) return { hindered: false, news: ran };
    this.hindered.add(keyOf(run.call));
    return { hindered: true, news: `${ran} If that is why it failed, ${AGAIN}.` };
  }

  dispose(): void {
    if (this.folder) rmSync(this.folder.path, { recursive: true, force: true });
    this.folder?.keep();
  }

  /** Its private folder, which is made again if a cleaner of temporary files has taken it. */
  private get path(): string {
    if (this.folder && existsSync(join(this.folder.path, 'read-only'))) return this.folder.path;
    this.dispose();
    const path = createRuntimeDir();
    this.folder = { path, keep: atDeath(['rm', '-rf', '--', path]) };
    writeFileSync(join(path, 'read-only'), LAUNCHER, { mode: 0o700 });
    return path;
  }

  private prepare(run: Run): { line: string; folder: string } {
    const { path } = this;
    const name = String(this.runs++);
    const folder = join(path, name);
    writeScript(this.workspace, folder, run);
    return { line: `${shellQuote(join(path, 'read-only'))} ${name}`, folder };
  }
}
