import type { Mode } from '../../../engine/policy/mode.ts';
import type { Action, Command, Feature } from '../types.ts';
import { allowLapsed } from './allow.ts';

function modeCommand(mode: Mode, summary: string): Command {
  return {
    name: mode,
    summary,
    only: 'cockpit',
    load: async () => async (context) => {
      context.cockpit?.setMode(mode);
      return { text: `${mode} mode` };
    },
  };
}

const switchMode: Action = ({ session }) => session.setMode(session.mode === 'plan' ? 'build' : 'plan');

const allow: Action = ({ session, store }) => store.say(allowLapsed(session));

export const guardrailsFeature: Feature = {
  job: 'checks',
  commands: [
    modeCommand('plan', 'Let the agent read, but not change anything'),
    modeCommand('build', 'Let the agent edit'),
    {
      name: 'guardrails',
      summary: 'Show the rules and recent decisions, check a command, or (in the cockpit) switch them',
      args: '[check|rules|recent|allow|on|off] [command-or-rule...]',
      options: {
        '--write <path>': 'judge a write to this path',
        '--read <path>': 'judge a read of this path',
        '--plan': 'judge as in plan mode',
      },
      examples: [
        'guardrails',
        "guardrails check 'git push -f'",
        'guardrails check --write .env',
        "guardrails check --plan 'npm test'",
      ],
      load: async () => (await import('./guardrails.ts')).guardrails,
    },
  ],
  keys: [
    {
      name: 'mode',
      key: 'p',
      group: 'loop',
      label: 'plan / build',
      description: 'Switch between plan and build',
      direct: 'mode',
      load: async () => switchMode,
    },
    {
      name: 'allow',
      key: 'y',
      group: 'loop',
      label: 'allow',
      description: 'Allow the call whose question went unanswered',
      load: async () => allow,
    },
  ],
};
