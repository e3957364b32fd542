import type { Workspace } from '../../platform/workspace.ts';
import { Secrets } from '../../policy/secrets.ts';
import type { ToolScope } from './files.ts';

/** Puts the code tools behind the guardrails. The CLI is behind them too, since an agent can run it. */
export function toolScope(workspace: Workspace, budget: number, deadline: number): ToolScope {
  const secrets = workspace.settings.guardrails.enabled ? new Secrets(workspace) : undefined;
  return { workspace, budget, deadline, mayRead: (path) => secrets?.mayRead(path) ?? true };
}
