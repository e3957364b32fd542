import { SetupError } from '../../../engine/platform/errors.ts';
import { toolScope } from '../../../engine/tools/code/scope.ts';
import type { Given, Handler } from '../types.ts';

const MODES = ['overview', 'tree', 'symbols'] as const;
const MIN_BUDGET = 1000;
/** A person can wait, or press Ctrl+C. */
const UNLIMITED = Number.POSITIVE_INFINITY;

export const repoMap: Handler = async ({ workspace, args, options }) => {
  const rest = [...args];
  const isMode = MODES.some((mode) => mode === rest[0]?.toLowerCase()) || rest.length > 1;
  const named = textOf(options.mode) ?? (isMode ? rest.shift() : undefined) ?? 'overview';
  const mode = MODES.find((known) => known === named.toLowerCase());
  if (!mode) throw new SetupError(`There is no mode "${named}". Use one of ${MODES.join(', ')}.`);
  const { mapCode } = await import('../../../engine/tools/code/map.ts');
  const around = toolScope(workspace, budgetOf(options) ?? workspace.settings.tools.budget, UNLIMITED);
  return mapCode(around, { mode, path: textOf(options.path) ?? rest[0], query: textOf(options.query) });
};

export const sgSearch: Handler = async ({ workspace, args, options }) => {
  const rest = [...args];
  const pattern = textOf(options.pattern) ?? rest.shift() ?? '';
  const [path = rest[0], lang, rewrite] = [options.path, options.lang, options.rewrite].map(textOf);
  const { searchCode } = await import('../../../engine/tools/code/search.ts');
  const around = toolScope(workspace, budgetOf(options) ?? UNLIMITED, UNLIMITED);
  return searchCode(around, { pattern, path, lang, rewrite });
};

function textOf(option: Given['options'][string]): string | undefined {
  return typeof option === 'string' ? option : undefined;
}

function budgetOf({ budget }: Given['options']): number | undefined {
  if (budget === undefined) return undefined;
  if (Number(budget) >= MIN_BUDGET) return Number(budget);
  throw new SetupError(`--budget takes a number of characters, ${MIN_BUDGET} or more.`);
}
