import type { Judged } from './judge.ts';
import { clean } from './judge.ts';
import type { ChangeSet, TrackedFailure } from './ledger.ts';
import type { VerifyRequest } from './request.ts';
import type { Failure } from './types.ts';

/** What a change from one tree to another does against the user's own rules. */
export type FindBreaches = (from: string, to: string) => Promise<Failure[]>;

const RULES = { name: 'rules', kind: 'lint', command: '' } as const;

/** A breach that an earlier span left is on no line of this one, so its file is judged from where that span began. */
export async function rulesStillBroken(
  find: FindBreaches | undefined,
  span: ChangeSet,
  outstanding: readonly TrackedFailure[],
): Promise<Failure[]> {
  if (!find) return [];
  const keyOf = ({ check, code, file }: Failure): string => [check, code, file].join('\n');
  const since = new Map(outstanding.toReversed().map(({ failure, span: { base } }) => [keyOf(failure), base]));
  const found = await Promise.all(
    [...new Set([span.base, ...since.values()])].map(async (base) =>
      (await find(base, span.tree)).filter((each) => (since.get(keyOf(each)) ?? span.base) === base),
    ),
  );
  return found.flat();
}

/** What breaks the user's own rules is new by definition, and their silence is no evidence. */
export function judgeRules({ brokenRules: failures, outstanding }: VerifyRequest): Judged[] {
  if (failures.length === 0 && !outstanding.some(({ check }) => check === RULES.name)) return [];
  const status = failures.length > 0 ? 'failed' : 'passed';
  return [{ ...clean({ check: RULES, status, failures, durationMs: 0 }), introduced: failures }];
}
