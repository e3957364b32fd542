import { rm } from 'node:fs/promises';
import { dropCheckpoints } from '../../../engine/checkpoints/store.ts';
import { syncRepo, withRepoLock } from '../../../engine/factory/repos/clone.ts';
import { addRepo, cloneAt, resolveRepo, setUpstream, unsavedWork } from '../../../engine/factory/repos/registry.ts';
import { withDatabase } from '../../../engine/factory/state/database.ts';
import { isActive } from '../../../engine/factory/state/records.ts';
import { byAction } from '../../cli/actions.ts';
import type { Handler } from '../types.ts';

export const add: Handler = ({ workspace, args: [address = ''], options, signal }) =>
  withDatabase(workspace, async (database) => {
    const { name, workingDir, setup } = options as Record<string, string | undefined>;
    const repo = await addRepo(database, { address, name, workingDir, setup }, workspace, signal);
    const next = `Start a task: reckoner task ${repo.name} --prompt "..."`;
    return { text: `Registered ${repo.name} (${repo.url}, branch ${repo.defaultBranch}).\n${next}`, data: repo };
  });

export const sync: Handler = ({ workspace, args: [target = ''], signal }) =>
  withDatabase(workspace, async (database) => {
    const repo = await resolveRepo(database, target, workspace, signal);
    const tip = await syncRepo(database, repo, workspace, signal);
    return { text: `${repo.name}: ${tip.branch} is at ${tip.commit.slice(0, 8)}.`, data: { name: repo.name, ...tip } };
  });

export const remove: Handler = ({ workspace, args: [name = ''], options, signal }) =>
  withDatabase(workspace, (database) => {
    const repo = database.repo(name);
    const refuse = (why: string) => ({ text: `${repo.name} was not removed: ${why}`, exitCode: 1 });
    const work = async () => {
      const tasks = database.tasks({ repo: repo.name });
      const running = tasks.find(({ status }) => isActive(status) || status === 'watching');
      if (running) return refuse(`${running.id} is running. Wait for it, or: reckoner cancel ${running.id}`);
      const unsaved = options.force ? [] : await unsavedWork(database, repo, workspace);
      if (unsaved.length > 0) {
        const list = unsaved.map((what) => `  ${what}`).join('\n');
        return refuse(`this is only in ${repo.path}.\n${list}\nFetch what you want from there, then add --force.`);
      }
      for (const { id, worktree } of tasks) {
        if (!worktree) continue;
        await rm(worktree, { recursive: true, force: true });
        await dropCheckpoints(workspace.home, worktree);
        database.updateTask(id, { worktree: null });
      }
      await rm(repo.path, { recursive: true, force: true });
      database.removeRepo(repo.name);
      return { text: `Removed ${repo.name}. The logs and lessons of its tasks are kept.` };
    };
    return withRepoLock(database, repo.name, work, signal);
  });

export const repo = byAction('repo', {
  'set-working-dir': ({ workspace, args: [name = '', path] }) =>
    withDatabase(workspace, (database) => {
      const workingDir = path ? cloneAt(path, workspace) : null;
      database.updateRepo(database.repo(name).name, { workingDir });
      const text = workingDir
        ? `Finished branches of ${name} go to ${workingDir}.`
        : `${name} has no working clone now.`;
      return { text, data: database.repo(name) };
    }),
  'set-upstream': ({ workspace, args: [name = '', address = ''], signal }) =>
    withDatabase(workspace, async (database) => {
      const repo = await setUpstream(
        database,
        await resolveRepo(database, name, workspace, signal),
        address,
        workspace,
        signal,
      );
      const text = `Tasks of ${repo.name} start from ${repo.upstream ?? repo.url}, and propose their work there.`;
      return { text, data: repo };
    }),
  'set-setup': ({ workspace, args: [name = '', setup = ''] }) =>
    withDatabase(workspace, (database) => {
      database.updateRepo(database.repo(name).name, { setup: setup === 'auto' ? null : setup });
      const how = setup === 'auto' ? 'by its settings or its lockfile' : setup ? `with: ${setup}` : 'with no command';
      return { text: `Worktrees of ${name} are set up ${how}`, data: database.repo(name) };
    }),
});
