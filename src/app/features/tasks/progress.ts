import { createInterface } from 'node:readline/promises';
import { matchAnswer } from '../../../engine/factory/pipeline/verdict.ts';
import type { HumanQuestion, TaskEvent, TaskObserver } from '../../../engine/factory/task/events.ts';
import { redact } from '../../../engine/platform/redact.ts';
import { clip, oneLine, plainText } from '../../../engine/platform/text.ts';
import { narrate } from '../../cli/narrate.ts';
import type { CommandContext } from '../types.ts';
import type { LiveLine } from './live.ts';

/** The line that stays on the screen for an event, if one does. */
function lineFor(event: TaskEvent, verbose: boolean): string | undefined {
  switch (event.type) {
    case 'begun':
      return `${event.id} in ${event.repo}: ${clip(event.label, 80)}`;
    case 'state': {
      const told = ['pending', 'provisioning', 'running', 'linting', 'publishing'].includes(event.to);
      return told || verbose ? [event.to, event.detail].filter(Boolean).join(': ') : undefined;
    }
    case 'step-start':
      return `step ${event.node}: ${oneLine(event.label)}`;
    case 'step-end': {
      const said =
        event.verdict ?? (event.status !== 'success' && [event.status, event.reason].filter(Boolean).join(', '));
      return said ? `step ${event.node}: ${oneLine(said)}` : undefined;
    }
    case 'notice':
      return event.level === 'warning' ? `warning: ${event.message}` : event.message;
    case 'output':
      return verbose ? event.text.trimEnd() : undefined;
    case 'session': {
      const call = verbose && event.event.type === 'tool-start' ? event.event.call : undefined;
      return call ? `${call.name} ${oneLine(call.command ?? call.paths.join(' '))}` : narrate(event.event);
    }
    default:
      return undefined;
  }
}

async function askAtTerminal(
  { title, text, choices }: HumanQuestion,
  signal: AbortSignal,
): Promise<string | undefined> {
  const menu = choices.map((choice, index) => `  ${index + 1}  ${choice}`);
  process.stdout.write(`${plainText(['', title, text, ...menu].filter((line, index) => line || !index).join('\n'))}\n`);
  const reader = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((done) => reader.once('close', () => done('')));
  try {
    for (;;) {
      const question = reader.question('Your answer, or Enter to answer later: ', { signal }).catch(() => '');
      const typed = (await Promise.race([question, closed])).trim();
      const answer = matchAnswer(typed, choices);
      if (!typed || answer) return answer;
    }
  } finally {
    reader.close();
  }
}

/** Shows a task while `work` runs it: a live line under its history at a terminal, or plain lines elsewhere. */
export async function showing<T>(context: CommandContext, work: (observer: TaskObserver) => Promise<T>): Promise<T> {
  const { workspace, options, signal, print } = context;
  const attended = Boolean(process.stdout.isTTY && !options.json && workspace.env.TERM !== 'dumb');
  // Node undoes what nohup arranges, so a task that writes to no terminal has to outlive one by itself.
  if (!process.stdout.isTTY) process.removeAllListeners('SIGHUP').on('SIGHUP', () => {});
  const live: LiveLine | undefined = attended ? new (await import('./live.ts')).LiveLine(workspace) : undefined;
  const emit = (event: TaskEvent): void => {
    const line = lineFor(event, Boolean(options.verbose));
    if (line) live?.clear();
    if (line && options.json) process.stderr.write(`${plainText(redact(line))}\n`);
    else if (line) print(redact(line));
    live?.hear(event);
  };
  const ask: TaskObserver['ask'] = (question, limit) => {
    live?.dispose();
    return askAtTerminal(question, limit);
  };
  try {
    return await work({ signal, emit, ask: attended && process.stdin.isTTY ? ask : undefined });
  } finally {
    live?.dispose();
  }
}
