import { join } from 'node:path';
import { directoryKey } from '../platform/project.ts';
import type { Workspace } from '../platform/workspace.ts';

/** Where verification keeps what it knows of one work tree. */
export function stateDirectory({ home, project }: Workspace): string {
  return join(home, 'verify', directoryKey(project.root));
}
