import { json } from 'node:stream/consumers';
import { messageOf } from '../platform/errors.ts';
import type { ToolResult } from './catalog.ts';
import { type ToolWork, WORK_MS } from './tool-process.ts';

async function perform(job: ToolWork): Promise<string> {
  if (job.name === 'markdown') return (await import('./web/markdown.ts')).toMarkdown(job.html, job.url);
  const { toolScope } = await import('./code/scope.ts');
  const around = toolScope(job.workspace, job.workspace.settings.tools.budget, Date.now() + WORK_MS);
  if (job.name === 'repo_map') return (await (await import('./code/map.ts')).mapCode(around, job.input)).text;
  return (await (await import('./code/search.ts')).searchCode(around, job.input)).text;
}

const result: ToolResult = await perform((await json(process.stdin)) as ToolWork).then(
  (text) => ({ text, failed: false }),
  (error) => ({ text: messageOf(error), failed: true }),
);
process.stdout.write(`\n${JSON.stringify(result)}`);
