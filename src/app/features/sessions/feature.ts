import { SESSION_OPTIONS } from '../start/feature.ts';
import type { Feature, LoadAction } from '../types.ts';
import { whenBare } from '../types.ts';

const board: LoadAction = async () => (await import('./keys.tsx')).showBoard;
const detach: LoadAction = async () => (await import('./keys.tsx')).detach;

export const sessionsFeature: Feature = {
  job: 'sessions',
  commands: [
    {
      name: 'new',
      summary: 'Start a session detached, and print its name',
      only: 'cli',
      options: { ...SESSION_OPTIONS, '--prompt <text>': 'its first prompt' },
      examples: ['new --name search --prompt "add a search box" -- pi'],
      load: async () => (await import('./new.ts')).startDetached,
    },
    {
      name: 'sessions',
      lead: 'List them, with their verdicts and conflicts',
      summary: 'List the sessions of every project',
      examples: ['sessions --json'],
      load: async () => (await import('./list.ts')).list,
      view: whenBare(board),
    },
    {
      name: 'attach',
      lead: 'Go back to one',
      summary: 'Go back to a session; one that has stopped starts again in its conversation',
      only: 'cli',
      args: '[session]',
      examples: ['attach', 'attach search'],
      load: async () => (await import('./attach.ts')).attach,
    },
    { name: 'detach', summary: 'Leave, and let the session run on', only: 'line', view: () => detach },
    {
      name: 'send',
      summary: 'Queue a prompt for a session',
      only: 'cli',
      args: '<session> [text...]',
      examples: ['send search "now add a test for it"', 'send search -- "- a text that starts with a dash"'],
      load: async () => (await import('./scripts.ts')).send,
    },
    {
      name: 'wait',
      summary: 'Wait until a session is idle or needs you, and exit as run would',
      only: 'cli',
      args: '<session>',
      examples: ['wait search'],
      load: async () => (await import('./scripts.ts')).wait,
    },
    {
      name: 'peek',
      summary: "Print what a session's agent shows",
      only: 'cli',
      args: '<session>',
      examples: ['peek search'],
      load: async () => (await import('./scripts.ts')).peek,
    },
    {
      name: 'stop',
      summary: 'End a session, and take it off the list',
      only: 'cli',
      args: '<session>',
      options: { '--discard': 'delete its queued prompts, and its worktree and branch with all that has not landed' },
      examples: ['stop search'],
      load: async () => (await import('./stop.ts')).stop,
    },
    {
      name: 'handover',
      summary: "Carry on a session's work with another agent",
      args: '[session]',
      examples: ['handover search -- codex'],
      load: async () => (await import('./handover.ts')).handover,
    },
  ],
  keys: [
    {
      name: 'board',
      key: 'b',
      group: 'sessions',
      label: 'board',
      description: 'Show every session and task',
      load: board,
    },
    {
      name: 'new',
      key: 'n',
      group: 'sessions',
      label: 'new',
      description: 'Start another session, in a worktree or in this folder',
      load: async () => (await import('./keys.tsx')).offerNew,
    },
    {
      name: 'next',
      key: 'tab',
      group: 'sessions',
      label: 'next',
      description: 'Go to the next session that needs you; 1 to 9 go to one by its number',
      load: async () => (await import('./keys.tsx')).goToNext,
      digits: async () => (await import('./keys.tsx')).goToNumber,
    },
    {
      name: 'detach',
      key: 'D',
      group: 'sessions',
      label: 'detach',
      description: 'Leave, and let the session run on',
      load: detach,
    },
  ],
  viewKeys: {
    'On the board': [
      ['enter', 'Go to the session'],
      ['a', 'Answer its question'],
      ['d', 'Review its work'],
      ['p', 'Send it a prompt'],
      ['n', 'Start another, in a worktree or in its folder'],
      ['l', 'Land its worktree'],
      ['r', 'Rename it'],
      ['x', 'Stop it'],
    ],
  },
};
