import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { MemoryFolders } from '../places.ts';

/** The paths of the reflections that no retro has dealt with yet. */
export function pendingReflections({ reflections }: MemoryFolders): string[] {
  return reflections.flatMap((directory) =>
    (existsSync(join(directory, '/')) ? readdirSync(directory, { withFileTypes: true }) : [])
      .filter((file) => file.isFile() && /\.md$/i.test(file.name) && !/^readme\./i.test(file.name))
      .map(({ name }) => join(directory, name)),
  );
}
