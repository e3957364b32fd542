import { examine } from '../../../engine/factory/health.ts';
import { columns } from '../../cli/columns.ts';
import type { Handler } from '../types.ts';

export const doctor: Handler = async ({ workspace }) => {
  const findings = await examine(workspace);
  const ok = findings.every(({ status }) => status !== 'fail');
  const rows = findings.flatMap(({ status, name, detail }) =>
    detail
      .split('\n')
      .map((line, index) => (index > 0 ? ['', '', line] : [status === 'fail' ? 'FAIL' : status, name, line])),
  );
  return { text: columns(rows), data: { ok, findings }, exitCode: ok ? 0 : 1 };
};
