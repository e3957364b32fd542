import { readdirSync, readlinkSync } from 'node:fs';
import { runProcess } from '../platform/process.ts';
import { attempt, breathe } from './disk.ts';
import { readOwners } from './owners.ts';
import { type BytePath, toBytePath } from './paths.ts';
import type { CheckpointStore } from './store.ts';

/** The files of the project that the user's processes have open, deleted ones too, each with the id of one process. */
export async function findOpenFiles({ shadow, workspace: { env } }: CheckpointStore): Promise<Map<BytePath, string>> {
  const prefix = `${toBytePath(shadow.root)}/`;
  // A Reckoner holds data open during its turn, only to keep it.
  const holders = new Set(readOwners(shadow.dir).flatMap(({ alive, turn, pid }) => (alive && turn ? `${pid}` : [])));
  const open = new Map<BytePath, string>();
  const add = (path: BytePath, pid: string): void => {
    if (path.startsWith(prefix) && !holders.has(pid))
      open.set(path.slice(prefix.length).replace(/ \(deleted\)$/, ''), pid);
  };
  if (process.platform !== 'linux') {
    const { stdout } = await runProcess(['/usr/sbin/lsof', '-nPw', '-Fpn'], { cwd: '/', env, timeoutMs: 20_000 });
    let pid = '';
    for (const line of stdout.toString('latin1').split('\n')) {
      if (line.startsWith('p')) pid = line.slice(1);
      else add(line.slice(1), pid);
    }
    return open;
  }
  let seen = 0;
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    for (const descriptor of attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      await breathe(seen++);
      add(attempt(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`, 'latin1')) ?? '', pid);
    }
  }
  return open;
}
