import type { Feature, LoadAction } from '../types.ts';

const verifyNow: LoadAction = async () => (await import('./verdict-view.tsx')).verifyNow;
const showLast: LoadAction = async () => (await import('./verdict-view.tsx')).showVerdict;

export const verifyFeature: Feature = {
  job: 'checks',
  commands: [
    {
      name: 'verify',
      lead: "Run the project's checks now; verify explain says which they are",
      summary: "Run the project's checks; in the cockpit, bare, switch them on or off",
      args: '[run|last|accept|baseline|explain]',
      examples: ['verify', 'verify explain', 'verify last --json', 'verify accept', 'verify baseline'],
      load: async () => (await import('./verify.ts')).verify,
      view: (args) => (args.join(' ') === 'run' ? verifyNow : args.join(' ') === 'last' ? showLast : undefined),
    },
    {
      name: 'trust',
      summary: "Approve the project's check commands",
      options: {
        '--no-tests': 'Approve all but the tests, which then never run',
        '--all-steps': 'Also approve the steps that are no test, linter or build, such as a migration',
        '--revoke': 'Withdraw the approval',
      },
      examples: ['trust', 'trust --no-tests'],
      load: async () => (await import('./trust.ts')).trust,
    },
  ],
  keys: [
    {
      name: 'verify',
      key: 'v',
      group: 'loop',
      label: 'verify now',
      description: 'Run the checks and show the results',
      load: verifyNow,
    },
    {
      name: 'send',
      key: 's',
      group: 'loop',
      label: 'send',
      description: 'Send the pending failures, review or lessons to the agent',
      load: async () => (await import('./verdict-view.tsx')).sendPending,
    },
    {
      name: 'hold',
      key: 'h',
      group: 'loop',
      label: 'hold feedback',
      description: 'Check each turn, but hold the failures until you send them',
      load: async () => (await import('./verdict-view.tsx')).toggleHold,
    },
    {
      name: 'accept',
      key: 'a',
      group: 'loop',
      label: 'accept',
      description: 'Accept the failures, or the changes to the checks, as expected',
      load: async () => (await import('./verdict-view.tsx')).acceptFailures,
    },
  ],
};
