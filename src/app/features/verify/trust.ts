import { describeCheck } from '../../../engine/verify/describe.ts';
import { findChecks } from '../../../engine/verify/detect.ts';
import { readTrust, recordTrust } from '../../../engine/verify/trust.ts';
import type { Handler } from '../types.ts';

export const trust: Handler = async ({ workspace, options }) => {
  const checks = findChecks(workspace).filter(({ command }) => command);
  recordTrust(workspace, checks, options.revoke ? 'no' : options.tests === false ? 'without-tests' : 'yes');
  const trusted = readTrust(workspace);
  const data = checks.map((check) => ({ ...check, approved: trusted(check) === true }));
  const lines = data.map((check) => `${check.approved ? 'approved' : 'declined'} ${describeCheck(check).join('\n')}`);
  const none = 'This project has no checks to approve. Name its commands in .reckoner/toolchain.toml.';
  return { text: lines.join('\n') || none, data };
};
