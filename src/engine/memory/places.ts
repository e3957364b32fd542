import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { namesIn, readText } from '../platform/files.ts';
import { directoryKey, type Project } from '../platform/project.ts';
import type { Workspace } from '../platform/workspace.ts';
import { CATEGORIES, type MemoryFile, type Scope } from './entry.ts';

export interface MemoryFolder {
  readonly directory: string;
  readonly scope: Scope;
}

/** Where a workspace's memory lies. */
export interface MemoryFolders {
  /** Names the repository in Reckoner's home. All its clones and worktrees have the same. */
  readonly key: string;
  /** Where new entries go. */
  readonly own: MemoryFolder;
  readonly folders: readonly MemoryFolder[];
  /** Where new reflections go, then where else they are picked up. */
  readonly reflections: readonly [string, ...string[]];
}

export function placesOf({ project, home, userHome, env, clones = [] }: Workspace): MemoryFolders {
  const { mainRoot, commonDir, gitDir, root } = project;
  // A worktree of a bare repository, such as a task's, may be deleted at any time, and has no main one to keep things.
  const transient = gitDir !== commonDir && mainRoot === root;
  const location = transient ? (commonDir ?? root) : mainRoot;
  const keys = [originOf(project) ?? location, location].map((name) => directoryKey(name.replace(/\/?\.git$/, '')));
  const [key = ''] = keys;
  const inherited = join(mainRoot, '.pi', 'memory');
  const local = existsSync(inherited) ? inherited : join(mainRoot, '.reckoner', 'memory');
  const inProject: MemoryFolder = { directory: local, scope: 'project' };
  const inHome = (name: string): MemoryFolder => ({ directory: join(home, 'lessons', name), scope: 'repository' });
  const folders: MemoryFolder[] = [
    inProject,
    ...[mainRoot, ...clones].flatMap((each) =>
      ['.pi', '.reckoner'].map((name): MemoryFolder => ({ directory: join(each, name, 'memory'), scope: 'project' })),
    ),
    ...keys.map(inHome),
    { directory: join(home, 'memory'), scope: 'global' },
    { directory: join(userHome, '.pi', 'agent', 'memory'), scope: 'global' },
  ];
  const ofTasks = keys.map((name) => join(inHome(name).directory, 'reflections'));
  // A retro clears these folders, so a cloned repository must not be able to point one somewhere else.
  const unlinked = (path: string): string[] => (existsSync(path) && realpathSync(path) !== path ? [] : [path]);
  const named = env.REINFORCE_REFLECTIONS_DIR ? [resolve(mainRoot, env.REINFORCE_REFLECTIONS_DIR)] : [];
  const [ours = [], ofReinforce = []] = ['.reckoner/reflections', '.uplift/reinforce/reflections'].map((name) =>
    unlinked(join(mainRoot, name)),
  );
  const [first = '', ...others] = new Set(transient ? ofTasks : [...ours, ...ofTasks, ...ofReinforce, ...named]);
  return {
    key,
    own: transient ? inHome(key) : inProject,
    folders: folders.filter((folder, at) => folders.findIndex((each) => each.directory === folder.directory) === at),
    reflections: [first, ...others],
  };
}

/** The memory files that a folder has, whatever the case of their names. */
export function filesIn({ directory, scope }: MemoryFolder): MemoryFile[] {
  const names = namesIn(directory).sort().reverse();
  return CATEGORIES.flatMap((category) =>
    names
      .filter((name) => name.toLowerCase() === `${category}.md`)
      .map((name) => ({ path: join(directory, name), category, scope })),
  );
}

/** The same text for every spelling of the origin's address: `host/owner/name`, or an absolute path. */
function originOf({ commonDir, mainRoot }: Project): string | undefined {
  const config = commonDir && readText(join(commonDir, 'config'));
  const section = config?.split(/^[ \t]*\[/m).find((text) => text.startsWith('remote "origin"]'));
  const url = /^[ \t]*url\s*=\s*"?([^"\r\n]+)/m
    .exec(section ?? '')?.[1]
    ?.trim()
    .replace(/^file:\/\//, '');
  if (!url) return undefined;
  if (isAbsolute(url) || !url.includes(':')) return resolve(mainRoot, url);
  const address = url.includes('://') ? url.replace(/^.*?:\/\//, '') : url.replace(':', '/');
  return address
    .replace(/^[^/]*@/, '')
    .replace(/:\d+\//, '/')
    .replace(/\/+/g, '/')
    .replace(/\/$/, '')
    .toLowerCase();
}
