import type { Command, Feature } from '../types.ts';
import { LIMIT_OPTIONS, TASK_OPTIONS } from './options.ts';

const commands: readonly Command[] = [
  {
    name: 'task',
    summary: 'Turn a prompt, a spec or an epic into a pull request, unattended',
    args: '<repo>',
    options: TASK_OPTIONS,
    examples: [
      'task . --prompt "fix the login timeout" -- pi',
      'task shop --spec docs/auth-spec.md --prd docs/auth-prd.md',
      'task shop --epic beads-abc',
      'task shop --prompt "audit for N+1 queries" --no-pr',
    ],
    load: async () => (await import('./task.ts')).task,
  },
  {
    name: 'status',
    summary: 'List the tasks under way and the latest ones, or show one in full',
    args: '[task]',
    options: { '--all': 'list every task', '--repo <name>': 'only those of this repository' },
    examples: ['status', 'status reck-a3f7c1d2'],
    load: async () => (await import('./status.ts')).status,
  },
  {
    name: 'logs',
    summary: "Read a task's logs",
    args: '<task>',
    options: {
      '--app': 'the output of the agent and of commands',
      '--lint': 'the results of checks and linters',
      '--filter <text>': 'only the lines that hold this text',
      '-f, --follow': 'keep reading until the task stops',
    },
    examples: ['logs reck-a3f7c1d2 --app --follow', 'logs a3f7 --filter error'],
    load: async () => (await import('./logs.ts')).logs,
  },
  {
    name: 'resume',
    summary: 'Take up a task where it stopped',
    args: '<task>',
    options: { '--answer <choice>': 'answer the question that it is waiting at', ...LIMIT_OPTIONS },
    examples: ['resume reck-a3f7c1d2', 'resume a3f7 --answer approve', 'resume a3f7 --max-budget-usd 25'],
    load: async () => (await import('./task.ts')).resume,
  },
  {
    name: 'cancel',
    summary: 'Stop a task, and keep its work on its branch',
    args: '<task>',
    examples: ['cancel reck-a3f7c1d2'],
    load: async () => (await import('./stop.ts')).cancel,
  },
  {
    name: 'prune',
    summary: 'Remove the worktrees of stopped tasks, once their work is on a branch',
    args: '[task]',
    options: { '--dry-run': 'only list them, with their sizes' },
    examples: ['prune --dry-run'],
    load: async () => (await import('./stop.ts')).prune,
  },
  {
    name: 'pipeline',
    summary: 'Check a .dot pipeline, and name what in it is not supported',
    args: '<check> <file>',
    examples: ['pipeline check bugfix.dot'],
    load: async () => (await import('./pipeline.ts')).pipeline,
  },
  {
    name: 'add',
    summary: 'Register a repository for tasks, and clone it once',
    args: '<url>',
    options: {
      '--working-dir <path>': 'your own clone, to check finished branches out in',
      '--name <name>': 'call it this, not the last part of its address',
      '--setup <command>': 'prepare each worktree with this, not by lockfile',
    },
    examples: ['add git@github.com:acme/shop.git --working-dir ~/src/shop'],
    load: async () => (await import('./repos.ts')).add,
  },
  {
    name: 'list',
    summary: 'List the registered repositories',
    load: async () => (await import('./list.ts')).list,
  },
  {
    name: 'sync',
    summary: "Fetch a repository's latest changes",
    args: '<repo>',
    examples: ['sync shop'],
    load: async () => (await import('./repos.ts')).sync,
  },
  {
    name: 'remove',
    summary: 'Unregister a repository and delete its bare clone',
    args: '<repo>',
    options: { '--force': 'even if work that was never pushed goes with it' },
    examples: ['remove shop'],
    load: async () => (await import('./repos.ts')).remove,
  },
  {
    name: 'repo',
    summary: "Set a repository's working clone or its set-up command",
    args: '<set-working-dir|set-setup> <repo> <value>',
    examples: ['repo set-working-dir shop ~/src/shop', 'repo set-setup shop "make deps"'],
    load: async () => (await import('./repos.ts')).repo,
  },
  {
    name: 'lint',
    summary: "Run the toolchain and the linters on a repository's default branch",
    args: '<repo>',
    examples: ['lint shop'],
    load: async () => (await import('./lint.ts')).lint,
  },
  {
    name: 'init',
    summary: "Create Reckoner's folders, settings file and database",
    load: async () => (await import('./init.ts')).init,
  },
  {
    name: 'doctor',
    summary: 'Check git, gh and its login, the agents, the sandbox and the database',
    load: async () => (await import('./doctor.ts')).doctor,
  },
];

export const tasksFeature: Feature = { commands: commands.map((command) => ({ ...command, only: 'cli' })) };
