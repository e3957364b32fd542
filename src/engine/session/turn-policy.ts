import type { Settings } from '../platform/settings/load.ts';

/** All that differs between a turn in the cockpit, one of `reckoner run`, and one of a task. */
export interface TurnPolicy {
  /** A person is at the screen. They can be asked, and failures wait for them rather than talk over them. */
  readonly attended: boolean;
  /** A task's step may leave the checks failing on purpose, so it has none. */
  readonly checked: boolean;
  /** Who goes first. At a task's end the work is done, and the agent runs only if the checks fail. */
  readonly first: 'agent' | 'checks';
  /** The formatters rewrite what was changed, before each check. */
  readonly formats: boolean;
  /** The session's reflection may be written by a model, and the user is reminded of those that are pending. */
  readonly followsUp: boolean;
  maxFixRounds(settings: Settings): number;
}

const ORDINARY = {
  checked: true,
  first: 'agent',
  formats: false,
  followsUp: true,
  maxFixRounds: ({ verify }: Settings) => verify.max_fix_rounds,
} as const;

export const POLICIES = {
  cockpit: { ...ORDINARY, attended: true },
  run: { ...ORDINARY, attended: false },
  taskStep: { ...ORDINARY, attended: false, followsUp: false, checked: false },
  taskEnd: {
    ...ORDINARY,
    attended: false,
    followsUp: false,
    first: 'checks',
    formats: true,
    maxFixRounds: ({ linters }) => linters.max_fix_iterations,
  },
} as const satisfies Record<string, TurnPolicy>;
