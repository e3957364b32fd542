import { statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, readText } from '../../platform/files.ts';
import type { LaunchContext } from '../adapter.ts';
import { agentStatePaths } from '../registry.ts';

/** Where the agents declare hooks, from their folder in the home or the project. `*` is any one name. */
const DECLARING_FILES = [
  ...['settings.json', 'settings.local.json', 'config.json', 'config.toml', 'hooks.json', 'hooks/*'],
  ...['plugins/cache/*/*/*/hooks/hooks.json', 'extensions/*/hooks/hooks.json'],
];

const BEFORE_TOOL = /\b(PreToolUse|BeforeTool)\b/i;

function textsAt(path: string, [next, ...rest]: readonly string[]): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (next === undefined) return stats?.isFile() ? [readText(path) ?? ''] : [];
  if (!stats?.isDirectory()) return [];
  return (next === '*' ? namesIn(path) : [next]).flatMap((name) => textsAt(join(path, name), rest));
}

/** Whether the user has a hook of their own that runs before a tool. */
export function hasOtherToolHook({ command, workspace, runtimeDir }: LaunchContext, agent: string): boolean {
  const inProject = [workspace.cwd, workspace.project.root, workspace.project.mainRoot].flatMap((root) =>
    [`.${agent}`, '.github'].map((name) => join(root, name)),
  );
  // The launch's folder has a copy of any settings that were given by a flag.
  const folders = new Set([...agentStatePaths(command, workspace), ...inProject, runtimeDir]);
  return [...folders]
    .flatMap((folder) => DECLARING_FILES.flatMap((file) => textsAt(folder, file.split('/'))))
    .some((text) => BEFORE_TOOL.test(text));
}
