import { withDatabase } from '../../../engine/factory/state/database.ts';
import { columns, duration } from '../../cli/columns.ts';
import type { Handler } from '../types.ts';

export const list: Handler = ({ workspace }) =>
  withDatabase(workspace, (database) => {
    const repos = database.repos();
    const rows = repos.map(({ name, defaultBranch, syncedAt, url, workingDir }) => [
      ...[name, defaultBranch, `${duration(Date.now() - syncedAt)} ago`],
      ...[url, workingDir ?? ''],
    ]);
    const table = columns([['NAME', 'BRANCH', 'FETCHED', 'ADDRESS', 'WORKING CLONE'], ...rows]);
    return { text: repos.length > 0 ? table : 'No repository is registered. Add one: reckoner add URL', data: repos };
  });
