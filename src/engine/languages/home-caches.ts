import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Workspace } from '../platform/workspace.ts';
import { LANGUAGES } from './registry.ts';

const CACHES: readonly (readonly [path: string, marker?: string])[] = [
  ['.cache', '.'],
  ['Library/Caches'],
  ...LANGUAGES.flatMap(({ homeCaches = [] }) => homeCaches),
];

/** The caches under HOME that a confined tool may write. It could not create them, so those that the project calls for are made. */
export function openHomeCaches({ project, userHome }: Workspace): string[] {
  for (const [path, marker] of CACHES)
    if (marker && existsSync(join(project.root, marker))) mkdirSync(join(userHome, path), { recursive: true });
  return CACHES.map(([path]) => join(userHome, path));
}
