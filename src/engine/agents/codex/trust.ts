import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { readText } from '../../platform/files.ts';
import { type Argv, killGroup } from '../../platform/process.ts';
import { findProgram } from '../../platform/programs.ts';
import { tether } from '../../platform/tether.ts';
import type { Workspace } from '../../platform/workspace.ts';

/** Long enough for npx to fetch Codex first. */
const PATIENCE_MS = 60_000;

interface Hook {
  readonly key: string;
  readonly currentHash: string;
}

/** Asks Codex for the hooks that the flags define. Empty if it does not say. */
async function listHooks([program, ...args]: Argv, { cwd, env }: Workspace): Promise<Hook[]> {
  const child = spawn(program, [...args, 'app-server'], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  tether(child);
  const timer = setTimeout(() => killGroup(child.pid), PATIENCE_MS);
  const send = (message: object): boolean => child.stdin.write(`${JSON.stringify(message)}\n`);
  child.on('error', () => {}).stdin.on('error', () => {});
  send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'reckoner', version: '1' } } });
  try {
    for await (const line of createInterface({ input: child.stdout })) {
      const { id, result } = line.startsWith('{') ? JSON.parse(line) : ({} as Record<string, never>);
      if (id === 1) {
        send({ method: 'initialized' });
        send({ id: 2, method: 'hooks/list', params: { cwds: [cwd] } });
      } else if (id === 2) {
        return (result?.data?.[0]?.hooks ?? []).filter(({ key }: Hook) => key.includes('<session-flags>'));
      }
    }
    return [];
  } finally {
    clearTimeout(timer);
    killGroup(child.pid, 'SIGTERM');
  }
}

/**
 * The flags that trust Reckoner's hooks, and no others, for one launch. Codex takes most of a second to give their
 * hashes, so they are kept until Codex or the hooks change.
 */
export async function trustFlags(program: Argv, hookFlags: readonly string[], workspace: Workspace): Promise<string[]> {
  const { ctimeMs } = statSync(findProgram(program[0], workspace.env) ?? program[0]);
  const key = createHash('sha256')
    .update(JSON.stringify([program, ctimeMs, hookFlags]))
    .digest('hex');
  const file = join(workspace.home, 'cache', 'codex-hooks');
  const [cachedKey, cached] = readText(file)?.split('\n') ?? [];
  if (cachedKey === key && cached) return ['-c', cached];

  const hooks = await listHooks([...program, ...hookFlags], workspace);
  if (hooks.length === 0) return [];
  const entries = hooks.map((hook) => `${JSON.stringify(hook.key)}={trusted_hash=${JSON.stringify(hook.currentHash)}}`);
  const state = `hooks.state={${entries.join(',')}}`;
  await (await import('../../platform/durable.ts')).writeAtomic(file, `${key}\n${state}\n`);
  return ['-c', state];
}
