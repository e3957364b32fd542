interface Rule {
  readonly verdict: 'allow' | 'ask' | 'deny';
  /** What it covers, for the list of rules. */
  readonly covers: string;
  /** What the model can do instead. */
  readonly instead: string;
}

export const RULES = {
  'write-secret': {
    verdict: 'deny',
    covers: 'writing .env files, ~/.ssh, keys and credentials',
    instead:
      'Edit an example file such as .env.example, copy it if there is no .env yet, and tell the user what to put in the real one.',
  },
  'read-secret': {
    verdict: 'ask',
    covers: 'reading those files',
    instead: 'Read an example file such as .env.example, or ask the user for the one fact that you need.',
  },
  settings: {
    verdict: 'ask',
    covers: "changing Reckoner's settings, checks or stored state",
    instead: 'Fix the code that the checks object to, or propose the change to the user.',
  },
  destroy: {
    verdict: 'ask',
    covers: 'destroying what undo cannot bring back',
    instead: 'Name the exact files inside the project, or move them aside, or give the user the command to run.',
  },
  discard: {
    verdict: 'ask',
    covers: 'discarding uncommitted or unmerged work',
    instead: 'Use git stash, which keeps the work, or edit back only the lines that you changed.',
  },
  history: {
    verdict: 'ask',
    covers: 'rewriting shared history',
    instead: 'Add a new commit, use git revert, or push to a new branch.',
  },
  infrastructure: {
    verdict: 'ask',
    covers: 'applying changes to infrastructure',
    instead: 'Show the plan, a diff or a dry run, and give the user the command to run.',
  },
  kill: {
    verdict: 'ask',
    covers: 'ending processes by name',
    instead: 'End only a process that you started, by its id, as in kill 4242.',
  },
  'other-clone': {
    verdict: 'ask',
    covers: 'changing a git repository outside the project',
    instead: 'Work in this project, or give the user the command to run.',
  },
  root: {
    verdict: 'ask',
    covers: 'gaining root',
    instead: "Work inside the project or the user's home, or give the user the command to run.",
  },
  'world-writable': {
    verdict: 'ask',
    covers: 'making files writable by everyone',
    instead: 'Give the owner what is needed, as in chmod u+w or chmod 755.',
  },
  'run-download': {
    verdict: 'ask',
    covers: 'running a download unread',
    instead: 'Use the package manager, or save the script to a file and read it first.',
  },
  unreadable: {
    verdict: 'ask',
    covers: 'commands that cannot be parsed, or that hide what they run',
    instead: 'Write it as plain, short bash commands.',
  },
  'listed-ask': {
    verdict: 'ask',
    covers: 'the commands in guardrails.ask',
    instead: 'Give the user the command to run.',
  },
  'listed-deny': {
    verdict: 'deny',
    covers: 'the commands in guardrails.deny',
    instead: 'Give the user the command to run.',
  },
} as const satisfies Record<string, Rule>;

/** These hold in plan mode, whether guardrails are on or not. */
const PLAN_RULES = {
  'plan-write': {
    verdict: 'deny',
    covers: 'edits, and commands that write',
    instead: 'Keep reading, and describe the change in your plan. The user can switch to build mode.',
  },
  'plan-unknown': {
    verdict: 'ask',
    covers: 'commands not known to only read',
    instead: 'Use commands that only read, such as cat, grep, ls and git diff, or put this step in your plan.',
  },
  'plan-guess': {
    verdict: 'allow',
    covers: 'commands that should only read',
    instead: 'Put this step in your plan.',
  },
} as const satisfies Record<string, Rule>;

export type Guardrail = keyof typeof RULES;
export type RuleId = Guardrail | keyof typeof PLAN_RULES;

export const ruleOf = (id: RuleId): Rule => ({ ...RULES, ...PLAN_RULES })[id];

/** One thing that a rule objects to. */
export interface Objection {
  readonly rule: RuleId;
  /** A sentence without its full stop, as in "git push --force overwrites the remote's history". */
  readonly reason: string;
  /** The path or the one command at issue. A yes for the session covers this and nothing wider. */
  readonly subject: string;
}

/** How plan mode's read-only sandbox is to run a command: cut off from the network, or not. */
export type Confinement = 'offline' | 'online';

export interface Judgement {
  readonly verdict: 'allow' | 'ask' | 'deny';
  /** Those that decide the verdict. An `allow` has none but guesses. */
  readonly findings: readonly Objection[];
  /** Set if the only doubt is whether it writes, which the sandbox settles. */
  readonly confinement?: Confinement;
}

export function weigh(all: readonly Objection[]): Judgement {
  const distinct = [...new Map(all.map((finding) => [finding.reason, finding])).values()];
  const saying = (verdict: Rule['verdict']): Objection[] =>
    distinct.filter(({ rule }) => ruleOf(rule).verdict === verdict);
  const [denied, asked, guessed] = [saying('deny'), saying('ask'), saying('allow')];
  if (denied.length > 0) return { verdict: 'deny', findings: denied };
  if (asked.length === 0) return { verdict: 'allow', findings: guessed, confinement: guessed[0] && 'online' };
  const onlyUnknown = asked.every(({ rule }) => rule === 'plan-unknown');
  return { verdict: 'ask', findings: asked, confinement: onlyUnknown ? 'offline' : undefined };
}
