import {
  compose,
  dashboardUrl,
  describeAccess,
  runningServices,
  writeStack,
} from '../../../engine/factory/observe/stack.ts';
import { byAction } from '../../cli/actions.ts';

export const infra = byAction('infra', {
  async status({ workspace }) {
    const running = await runningServices(workspace);
    const text =
      running.length > 0
        ? `up: ${running.join(', ')}\n${describeAccess(workspace)}`
        : 'down. Start it: reckoner infra up';
    return { text, data: { running } };
  },
  async up({ workspace, signal }) {
    await writeStack(workspace);
    const onOutput = (chunk: Buffer): unknown => process.stderr.isTTY && process.stderr.write(chunk);
    await compose(workspace, ['up', '--detach'], { signal, onOutput });
    return {
      text: `Loki and Grafana are starting: ${describeAccess(workspace)}`,
      data: { url: dashboardUrl(workspace) },
    };
  },
  async down({ workspace, signal }) {
    await writeStack(workspace);
    await compose(workspace, ['down'], { signal });
    return { text: 'Loki and Grafana are down. Their data is kept.' };
  },
});
