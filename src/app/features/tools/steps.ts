import { describeSteps, readSteps } from '../../../engine/tools/steps.ts';
import type { Handler } from '../types.ts';

export const steps: Handler = async ({ workspace, cockpit }) => {
  const list = cockpit?.steps.steps.length ? cockpit.steps : readSteps(workspace);
  return { text: describeSteps(list), data: list };
};
