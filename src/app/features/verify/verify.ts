import { localTime } from '../../../engine/platform/local-time.ts';
import { count } from '../../../engine/platform/text.ts';
import { describeResults, describeRun, describeVerdict, OUTDATED } from '../../../engine/verify/describe.ts';
import { readLast } from '../../../engine/verify/last.ts';
import { readTrust, recordTrust } from '../../../engine/verify/trust.ts';
import { exitCodeOf } from '../../../engine/verify/verdict.ts';
import { actionOf } from '../../cli/actions.ts';
import type { Handler } from '../types.ts';
import { accept, requirePerson } from './accept.ts';
import { explain } from './explain.ts';

const run: Handler = (context) =>
  context.withSession(async (session) => {
    const { workspace, args, cockpit } = context;
    if (args[0] === 'baseline') requirePerson(context, session);
    const checks = session.checking.checks();
    recordTrust(workspace, checks);
    const verdict = await session.checking.verify({ asBaseline: args[0] === 'baseline' });
    const failing = verdict.results.flatMap(({ failures }) => failures).length;
    const trusted = readTrust(workspace);
    const declined = checks.filter((check) => !trusted(check));
    const lines = declined.map(({ name, unrecognised }) =>
      unrecognised
        ? `${name}: not run, since it also runs ${unrecognised.join('; ')}; "trust --all-steps" allows it`
        : `${name}: declined; "trust" allows it`,
    );
    const leftOut = new Set(checks.flatMap((check) => (check.around ? [] : (check.leftOut?.steps ?? []))));
    if (leftOut.size > 0) lines.push(`left out: ${[...leftOut].join('; ')}; "trust --all-steps" allows that`);
    if (verdict.results.length > 0 || declined.length === 0) lines.unshift(describeRun(verdict));
    if (args[0] === 'baseline' && verdict.results.length > 0) {
      const text = [...lines, `The baseline has ${count(failing, 'failure')}. Only others go back to the agent.`];
      return { text: text.join('\n'), data: verdict, exitCode: exitCodeOf(verdict) };
    }
    if (verdict.status === 'review') {
      lines.unshift(describeVerdict(verdict));
      lines.push(
        `That passes only with the checks as an agent changed them. "${cockpit ? '/' : 'reckoner '}verify accept" settles it.`,
      );
    }
    const { length } = verdict.introduced;
    if (length > 0 && verdict.tree) {
      lines.push(
        `${count(length, 'failure')} came from an agent's turn. "${cockpit ? '/' : 'reckoner '}verify baseline" accepts that.`,
      );
    }
    if (verdict.results.length === 0 && verdict.status === 'unknown') lines.splice(0, 1, describeVerdict(verdict));
    return { text: lines.join('\n'), data: verdict, exitCode: exitCodeOf(verdict) };
  });

const last: Handler = async ({ workspace, withSession }) => {
  const { verdict, time = 0 } = readLast(workspace);
  if (!verdict) return { text: 'The checks have not run here yet.', data: null };
  const outdated = await withSession((session) => session.checking.isOutdated(verdict));
  const checks = verdict.results.map((result) => ({ ...result, failures: [] }));
  const lines = [
    describeVerdict(verdict),
    checks.length > 0 && describeResults(checks),
    `at ${localTime(time)}`,
    outdated && OUTDATED,
  ];
  return {
    text: lines.filter(Boolean).join('\n'),
    data: { ...verdict, time, outdated },
    exitCode: exitCodeOf(verdict),
  };
};

export const verify: Handler = async (context) => {
  const { args, cockpit } = context;
  const action = actionOf('verify', args, ['run', 'last', 'accept', 'baseline', 'explain']);
  if (action === 'explain') return explain(context);
  if (action === 'accept') return accept(context);
  if (action === 'last') return last(context);
  if (action || !cockpit) return run({ ...context, args: action ? [action] : [] });
  cockpit.checking.setVerifies(!cockpit.checking.verifies);
  return { text: `Verification is ${cockpit.checking.verifies ? 'on' : 'off'}.` };
};
