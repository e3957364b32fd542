import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Check } from '../languages/check.ts';
import type { Folder } from '../languages/folder.ts';
import { openFolder } from '../languages/registry.ts';
import { digest } from '../platform/digest.ts';
import { shellQuote } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';

function executables(folder: Folder): string[] {
  return folder.names.toSorted().filter((name) => {
    const stats = statSync(join(folder.root, folder.directory, name), { throwIfNoEntry: false });
    return stats?.isFile() && (stats.mode & 0o111) !== 0;
  });
}

/** The executables in the project's `linters` folder, then those in the user's. */
export function dropInLinters({ project, home, env }: Workspace): Check[] {
  const own = openFolder(project.root, env, '.reckoner/linters');
  const global = openFolder(home, env, 'linters');
  return [own, global].flatMap((folder) =>
    executables(folder).map((name) => ({
      name: `${folder === own ? 'linter' : 'global linter'} ${name}`,
      kind: 'lint',
      origin: join(folder === own ? '' : home, folder.directory, name),
      command: `${shellQuote(join(folder === own ? '' : home, folder.directory, name))} "$RECKONER_REPO_ROOT"`,
      definition: `${name}: ${digest(folder.read(name))}`,
      prints: 'findings',
      lenient: true,
    })),
  );
}
