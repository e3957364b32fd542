import { defaultAgent } from '../../../engine/agents/default-agent.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { LineGatherer } from '../../../engine/platform/line-gatherer.ts';
import { plainText } from '../../../engine/platform/text.ts';
import { recordTrust } from '../../../engine/verify/trust.ts';
import { exitCodeOf } from '../../../engine/verify/verdict.ts';
import { narrate } from '../../cli/narrate.ts';
import type { Handler } from '../types.ts';

const IN_PLAN_MODE =
  'Its rules do not know a command that plan mode confines. Add --unattended, or list the command in guardrails.allow.';

export const run: Handler = async ({ workspace, options, agent, signal, print, withSession }) => {
  const { prompt } = options;
  if (typeof prompt !== 'string' || !prompt.trim()) {
    throw new SetupError('run needs a prompt and an agent, as in: reckoner run --prompt "fix the build" -- pi');
  }
  const command = agent ?? defaultAgent(workspace);
  return withSession(async (session) => {
    if (options.plan) session.setMode('plan');
    else recordTrust(workspace, session.checking.checks());
    let faulted = false;
    const output = new LineGatherer((lines, stream) =>
      process[options.json ? 'stderr' : stream].write(plainText(lines)),
    );
    session.on((event) => {
      if (event.type === 'verify-start' || event.type === 'verify-end' || event.type === 'turn-end') output.flush();
      if (event.type === 'fault' && event.part !== 'memory') faulted = true;
      const line = narrate(event);
      if (line && !options.json) print(line);
    });
    const agentName = options.agent as string | undefined;
    const unattended = options.unattended === true;
    const result = await session.run({ command, agentName, prompt, unattended, signal, onOutput: output.write });

    const { outcome, reply, rounds, costUsd, error, refused, changed, verdict, breach } = result;
    const refusal =
      refused &&
      `The agent's own permissions refused ${refused.join(', ')}. ${options.plan ? IN_PLAN_MODE : 'Allow that in the agent, or add --unattended.'}`;
    const problem = error ?? breach?.message ?? refusal;
    const exitCode = faulted || problem ? 1 : verdict ? exitCodeOf(verdict) : 0;
    return {
      text: problem ?? '',
      data: { outcome, reply, rounds, costUsd, error, refused, changed, verdict },
      exitCode,
    };
  });
};
