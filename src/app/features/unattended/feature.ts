import { TASK_OPTIONS } from '../tasks/options.ts';
import type { Feature } from '../types.ts';

export const unattendedFeature: Feature = {
  job: 'tasks',
  commands: [
    {
      name: 'schedule',
      summary: 'Run tasks on a timetable: add, list, remove or run',
      only: 'cli',
      args: '[list|add|remove|run] [name]',
      options: {
        '--name <name>': 'the name of the schedule',
        '--repo <name>': 'the repository to run in',
        '--cron <line>': 'when to run, as five-field cron in local time',
        ...TASK_OPTIONS,
      },
      examples: [
        'schedule add --name nightly --repo shop --cron "0 3 * * 1-5" --prompt "remove dead code" -- pi',
        'schedule run nightly',
      ],
      load: async () => (await import('./schedule.ts')).schedule,
    },
    {
      name: 'infra',
      summary: 'Run Loki and Grafana over the task logs: up, down or status',
      only: 'cli',
      args: '[status|up|down]',
      examples: ['infra up'],
      load: async () => (await import('./infra.ts')).infra,
    },
    {
      name: 'observe',
      summary: 'Open the Grafana dashboard, or without it the board',
      only: 'cli',
      options: { '--board': 'show the board even when Grafana is up' },
      examples: ['observe --board'],
      load: async () => (await import('./observe.ts')).observe,
    },
  ],
};
