import { resolve } from 'node:path';
import { readSource } from '../../../engine/factory/intent/source-file.ts';
import { checkPipeline } from '../../../engine/factory/pipeline/parse.ts';
import { count, oneLine } from '../../../engine/platform/text.ts';
import { byAction } from '../../cli/actions.ts';

export const pipeline = byAction('pipeline', {
  async check({ workspace, args: [file = ''] }) {
    const { pipeline, diagnostics } = checkPipeline(readSource(resolve(workspace.cwd, file)));
    const nodes = [...(pipeline?.nodes.values() ?? [])];
    const edges = nodes.reduce((sum, node) => sum + node.edges.length, 0);
    const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
    const lines = diagnostics.map(({ line, severity, message }) => `${file}:${line}: ${severity}: ${oneLine(message)}`);
    const result = pipeline ? `ok, ${count(nodes.length, 'node')} and ${count(edges, 'edge')}` : count(errors, 'error');
    const data = { ok: errors === 0, nodes: nodes.map(({ id, kind, label }) => ({ id, kind, label })), diagnostics };
    return { text: [...lines, `${file}: ${result}`].join('\n'), data, exitCode: pipeline ? 0 : 1 };
  },
});
