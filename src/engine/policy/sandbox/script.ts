import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openHomeCaches } from '../../languages/home-caches.ts';
import { LANGUAGES } from '../../languages/registry.ts';
import { inBubblewrap } from '../../platform/confine/bubblewrap.ts';
import { type Enclosure, present } from '../../platform/confine/enclosure.ts';
import { inSeatbelt } from '../../platform/confine/seatbelt.ts';
import { FILTER_DESCRIPTOR, socketFilter } from '../../platform/confine/socket-filter.ts';
import { temporaryEntries } from '../../platform/confine/temporary.ts';
import { readText } from '../../platform/files.ts';
import { isWithin } from '../../platform/real-path.ts';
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

/**
 * The variables that say where caches are, and the caches that stay. What is not known to read gets only empty ones. What
 * should only read keeps those in the home, without which `go vet` would build everything and `npm view` would fail.
 */
function cachesFor(workspace: Workspace, scratch: string, { offline }: Run): { variables: string[]; kept: string[] } {
  const { env, userHome } = workspace;
  const usual = env.XDG_CACHE_HOME || join(userHome, '.cache');
  const cache = join(scratch, '.cache');
  mkdirSync(cache, { recursive: true });
  const variables = LANGUAGES.flatMap(({ cacheVariables = [] }) => cacheVariables).map(
    (name) => `${name}=${join(cache, name)}`,
  );
  if (!offline) return { variables, kept: present([usual, ...openHomeCaches(workspace)]) };
  for (const name of INSTALLS_IN_CACHE) {
    for (const path of present([join(usual, name)])) symlinkSync(path, join(cache, name));
  }
  return { variables: [...variables, `XDG_CACHE_HOME=${cache}`], kept: [] };
}

/** Makes `folder`, and in it the shell script `run`. That leaves the files which `outcomeIn` reads. */
export function writeScript(workspace: Workspace, folder: string, run: Run): void {
  const { project, home, userHome, env } = workspace;
  const { command, cwd } = run;
  const scratch = join(folder, 'scratch');
  const { variables, kept } = cachesFor(workspace, scratch, run);
  const places = present([cwd, project.root, project.commonDir ?? project.root, home, userHome]);
  const { own, others } = temporaryEntries([command, ...places, ...Object.values(env).map(String)]);
  const enclose = process.platform === 'darwin' ? inSeatbelt : inBubblewrap;
  const confined = enclose({
    ...run,
    command: ['env', `TMPDIR=${scratch}`, ...variables, 'sh', '-c', ENTER, command],
    cwd: '/',
    env,
    scratch,
    sparesTemporary: true,
    readable: [...own, ...others, ...places],
    writable: [scratch, ...kept],
    protected: places.filter((place) => kept.some((cache) => isWithin(place, cache))),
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
