import { describeProject, describeStatus } from '../../../engine/memory/snapshot.ts';
import { readGitStatus } from '../../../engine/platform/git-status.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import type { CommandResult, Handler } from '../types.ts';

export async function readSnapshot(workspace: Workspace): Promise<CommandResult> {
  const { project } = workspace;
  const status = await readGitStatus(workspace);
  const text = [describeProject(project.root), status && describeStatus(status)].filter(Boolean).join(' ');
  return { text, data: { root: project.root, ...status, text } };
}

export const snapshot: Handler = async ({ workspace, cockpit }) =>
  cockpit ? { text: await cockpit.renewSnapshot() } : readSnapshot(workspace);
