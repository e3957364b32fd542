import picomatch from 'picomatch';
import { parseYaml, valueAt } from '../../platform/documents.ts';
import { isWithin } from '../../platform/real-path.ts';
import type { Folder } from '../folder.ts';

interface Manifest {
  readonly name: string;
  readonly workspaces: string[] | { readonly packages?: string[] };
  readonly dependencies: object;
  readonly devDependencies: object;
  readonly peerDependencies: object;
  readonly optionalDependencies: object;
}

export interface Member {
  readonly folder: Folder;
  /** The members that it does not depend on, even through others. */
  readonly unrelated: string[];
  /** The directories of those that it does depend on. */
  readonly dependencies: string[];
}

const MAX_DEPTH = 4;

function patternsOf(top: Folder): string[] {
  const { workspaces } = top.json<Manifest>('package.json');
  const listed = valueAt(parseYaml(top.read('pnpm-workspace.yaml')), 'packages');
  const pnpm = Array.isArray(listed) ? listed : undefined;
  const patterns = pnpm ?? (Array.isArray(workspaces) ? workspaces : workspaces?.packages) ?? [];
  return patterns.map((pattern) => String(pattern).replace(/(?<=^!?)\.\/|\/$/g, '')).filter(Boolean);
}

/** The packages of an npm, Yarn, pnpm or Bun workspace, each after those that it depends on. */
export const workspaceMembers = (top: Folder): Member[] => top.once(findMembers);

function findMembers(top: Folder): Member[] {
  const patterns = patternsOf(top);
  const included = patterns.filter((pattern) => !pattern.startsWith('!'));
  if (included.length === 0) return [];
  const ignore = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1));
  const matches = picomatch(included, { ignore });
  const bases = included.map((pattern) => picomatch.scan(pattern).base);
  const inner = (directory: string): string => directory.slice(top.directory ? top.directory.length + 1 : 0);
  const depth = Math.max(...included.map((each) => (each.includes('**') ? MAX_DEPTH : each.split('/').length)));
  const folders = top
    .below(depth, (each) => bases.some((base) => isWithin(inner(each), base) || isWithin(base, inner(each))))
    .filter((folder) => matches(inner(folder.directory)) && folder.has(/^package\.json$/));

  const manifests = new Map(folders.map((folder) => [folder, folder.json<Manifest>('package.json')]));
  const byName = new Map([...manifests].map(([folder, { name }]) => [name, folder]));
  const members = folders.map((folder) => {
    const reached = new Set([folder]);
    for (const each of reached) {
      const { dependencies, devDependencies, peerDependencies, optionalDependencies } = manifests.get(each) ?? {};
      const names = Object.keys({ ...dependencies, ...devDependencies, ...peerDependencies, ...optionalDependencies });
      for (const name of names) reached.add(byName.get(name) ?? folder);
    }
    const others = folders.filter((each) => !reached.has(each)).map(({ directory }) => directory);
    return {
      folder,
      dependencies: [...reached].slice(1).map(({ directory }) => directory),
      unrelated: others.filter((other) => ![...reached].some((each) => isWithin(each.directory, other))),
    };
  });
  return members.toSorted((a, b) => a.dependencies.length - b.dependencies.length);
}
