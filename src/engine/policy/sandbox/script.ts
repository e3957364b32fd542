import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inBubblewrap } from '../../platform/confine/bubblewrap.ts';
import { type Enclosure, present } from '../../platform/confine/enclosure.ts';
import { inSeatbelt } from '../../platform/confine/seatbelt.ts';
import { FILTER_DESCRIPTOR, socketFilter } from '../../platform/confine/socket-filter.ts';
import { temporaryEntries } from '../../platform/confine/temporary.ts';
import { readText } from '../../platform/files.ts';
import { shellQuote } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';

/** One command to run read-only. */
export interface Run extends Pick<Enclosure, 'cwd' | 'hidden' | 'offline'> {
  readonly command: string;
}

/** These keep installed programs among the caches, so the empty cache of a run links to them. */
const INSTALLS_IN_CACHE = ['pypoetry', 'node', 'deno', 'pre-commit', 'go-build'];

/** Runs first in the sandbox. It gives the sign of having started, and goes to where the agent's shell was. */
const ENTER = 'echo yes >&8 && cd -- "$1" && exec bash -c "$0" 8>&-';

/** Makes `folder`, and in it the shell script `run`. That leaves the files which `outcomeIn` reads. */
export function writeScript({ project, home, userHome, env }: Workspace, folder: string, run: Run): void {
  const { command, cwd } = run;
  const scratch = join(folder, 'scratch');
  const cache = join(scratch, '.cache');
  mkdirSync(cache, { recursive: true });
  for (const name of INSTALLS_IN_CACHE) {
    for (const path of present([join(env.XDG_CACHE_HOME || join(userHome, '.cache'), name)]))
      symlinkSync(path, join(cache, name));
  }
  const places = present([cwd, project.root, project.commonDir ?? project.root, home, userHome]);
  const { own, others } = temporaryEntries([command, ...places, ...Object.values(env).map(String)]);
  const enclose = process.platform === 'darwin' ? inSeatbelt : inBubblewrap;
  const confined = enclose({
    ...run,
    command: ['env', `TMPDIR=${scratch}`, `XDG_CACHE_HOME=${cache}`, 'sh', '-c', ENTER, command],
    cwd: '/',
    env,
    scratch,
    sparesTemporary: true,
    readable: [...own, ...others, ...places],
    writable: [scratch],
    protected: [],
    agentState: [],
  });
  // Bubblewrap refuses to start with an empty filter.
  writeFileSync(join(folder, 'filter'), socketFilter() ?? '');
  const file = (name: string): string => shellQuote(join(folder, name));
  const script = [
    `${confined.map(shellQuote).join(' ')} "$PWD" 8>${file('started')} ${FILTER_DESCRIPTOR}<${file('filter')}`,
    `code=$?; echo $code >${file('code')}`,
    // Some programs leave folders that their owner may not write.
    `{ chmod -R u+rwx ${file('scratch')}; rm -rf ${file('scratch')}; } 2>/dev/null`,
    'exit $code',
  ];
  writeFileSync(join(folder, 'run'), `${script.join('\n')}\n`);
}

/** Whether the command began inside the sandbox, and the script's exit code once it has ended. */
export function outcomeIn(folder: string): { readonly started: boolean; readonly code?: number } {
  const code = readText(join(folder, 'code'));
  return { started: Boolean(readText(join(folder, 'started'))), code: code ? Number(code) : undefined };
}
