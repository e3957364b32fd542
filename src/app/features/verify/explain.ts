import { findChecks } from '../../../engine/verify/detect.ts';
import { explainCheck } from '../../../engine/verify/explain.ts';
import { listFiles } from '../../../engine/verify/select.ts';
import { readTrust } from '../../../engine/verify/trust.ts';
import type { Handler } from '../types.ts';

/** Lists the checks without running or approving any. */
export const explain: Handler = async ({ workspace }) => {
  const [checks, files, trusted] = [findChecks(workspace), await listFiles(workspace), readTrust(workspace)];
  const text = checks.map((check) => explainCheck(check, files, trusted(check))).join('\n\n');
  return {
    text: text || 'This project declares no checks. Name its commands in .reckoner/toolchain.toml.',
    data: checks.map((check) => ({ ...check, approved: trusted(check) === true })),
  };
};
