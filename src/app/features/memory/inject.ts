import { buildInjection, type Injection } from '../../../engine/memory/inject.ts';
import { fadedLessons } from '../../../engine/memory/metrics.ts';
import { describeInjection } from '../../../engine/memory/render.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { readBranch } from '../../../engine/platform/head.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import { readSteps } from '../../../engine/tools/steps.ts';
import { actionOf } from '../../cli/actions.ts';
import type { Handler } from '../types.ts';
import { readSnapshot } from './snapshot.ts';
import { storeOf } from './store.ts';

export const inject: Handler = async ({ workspace, cockpit, args, options }) => {
  const view = actionOf('inject', args, ['budget', 'included']);
  const prompt = typeof options.prompt === 'string' ? options.prompt : undefined;
  const budget = Number(options.budget ?? workspace.settings.memory.budget);
  if (!Number.isInteger(budget) || budget < 0)
    throw new SetupError('--budget takes a number of characters, such as 2000.');

  const last = prompt === undefined && options.budget === undefined ? cockpit?.lastInjection : undefined;
  const injection =
    last ?? cockpit?.previewInjection(prompt ?? '', budget) ?? (await firstInjection(workspace, prompt ?? '', budget));
  const { stable, relevant, trace } = injection;
  const text = [stable, relevant].filter(Boolean).join('\n\n');
  const shown = view === 'budget' ? [] : trace.filter(({ included }) => included || view !== 'included');
  const account = describeInjection(injection, shown);
  return { text: view || last ? account : options.trace ? `${text}\n\n${account}` : text, data: injection };
};

/** What the first turn of a new session would get. */
async function firstInjection(workspace: Workspace, prompt: string, budget: number): Promise<Injection> {
  const { project } = workspace;
  const reading = readSnapshot(workspace);
  const store = storeOf({ workspace });
  const index = store.index();
  const situation = {
    prompt,
    budget,
    first: true,
    faded: fadedLessons(store),
    root: project.root,
    branch: readBranch(project),
    steps: readSteps(workspace).steps,
  };
  return buildInjection(index, { ...situation, snapshot: (await reading).text });
}
