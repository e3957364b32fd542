import { examine } from '../../../engine/factory/health.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { columns } from '../../cli/columns.ts';
import type { Handler } from '../types.ts';

export const doctor: Handler = async (context) => {
  const { workspace, options, agent } = context;
  if (options.screen) return (await import('./watch-screen.ts')).watchScreen(context);
  if (agent || options.agent) throw new SetupError('An agent goes with --screen: reckoner doctor --screen -- AGENT');
  const findings = await examine(workspace);
  const ok = findings.every(({ status }) => status !== 'fail');
  const rows = findings.flatMap(({ status, name, detail }) =>
    detail
      .split('\n')
      .map((line, index) => (index > 0 ? ['', '', line] : [status === 'fail' ? 'FAIL' : status, name, line])),
  );
  return { text: columns(rows), data: { ok, findings }, exitCode: ok ? 0 : 1 };
};
