import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { probeConfinement } from '../../../engine/factory/confine/probe.ts';
import { withDatabase } from '../../../engine/factory/state/database.ts';
import type { Settings } from '../../../engine/platform/settings/load.ts';
import { columns } from '../../cli/columns.ts';
import type { Handler } from '../types.ts';

/** The values are commented out, so that a default that improves later still reaches this user. */
function starter({ pas, git, linters }: Settings): string {
  const tables = {
    pas: { default_max_budget_usd: pas.default_max_budget_usd, default_max_steps: pas.default_max_steps },
    git,
    linters,
  };
  const sections = Object.entries(tables).map(([name, values]) =>
    [`[${name}]`, ...Object.entries(values).map(([key, value]) => `# ${key} = ${JSON.stringify(value)}`)].join('\n'),
  );
  return `${['# `reckoner config` shows every setting.', '# default_agent = "pi"', ...sections].join('\n\n')}\n`;
}

export const init: Handler = ({ workspace }) =>
  withDatabase(workspace, async ({ places }) => {
    const config = join(workspace.home, 'config.toml');
    if (!existsSync(config)) writeFileSync(config, starter(workspace.settings), { mode: 0o600 });
    const { repos, worktrees, logs, database } = places;
    const folders = { repos, worktrees, logs, linters: join(workspace.home, 'linters') };
    for (const folder of Object.values(folders)) mkdirSync(folder, { recursive: true, mode: 0o700 });
    const confinement = await probeConfinement(workspace);
    const rows = Object.entries({ config, database, ...folders, sandbox: confinement.message });
    const text = `${columns(rows)}\n\nNext, in a clone: reckoner task . --prompt "..."`;
    return { text, data: { config, database, ...folders, confinement } };
  });
