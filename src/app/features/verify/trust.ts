import { describeCheck } from '../../../engine/verify/describe.ts';
import { findChecks } from '../../../engine/verify/detect.ts';
import { otherStepsOf } from '../../../engine/verify/other-steps.ts';
import { readStepTrust, readTrust, recordStepTrust, recordTrust } from '../../../engine/verify/trust.ts';
import type { Handler } from '../types.ts';

export const trust: Handler = async ({ workspace, options }) => {
  const checks = findChecks(workspace).filter(({ command }) => command);
  recordTrust(workspace, checks, options.revoke ? 'no' : options.tests === false ? 'without-tests' : 'yes');
  const withSteps = checks.filter((check) => otherStepsOf(check).length > 0);
  if (options.revoke || options.allSteps) recordStepTrust(workspace, withSteps, !options.revoke);
  const trusted = readTrust(workspace);
  const data = checks.map((check) => ({ ...check, approved: trusted(check) === true }));
  const lines = data.map((check) => `${check.approved ? 'approved' : 'declined'} ${describeCheck(check).join('\n')}`);
  const waiting = new Set(withSteps.filter((check) => !readStepTrust(workspace)(check)).flatMap(otherStepsOf));
  if (waiting.size > 0 && !options.revoke) lines.push(`Not approved without --all-steps: ${[...waiting].join('; ')}`);
  const none = 'This project has no checks to approve. Name its commands in .reckoner/toolchain.toml.';
  return { text: lines.join('\n') || none, data };
};
