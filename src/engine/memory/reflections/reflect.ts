import { readFileSync, rmSync } from 'node:fs';
import { findAdapter } from '../../agents/registry.ts';
import { type AgentReply, askAgent } from '../../agents/run-once.ts';
import { messageOf } from '../../platform/errors.ts';
import { excerpt } from '../../platform/excerpt.ts';
import { readText } from '../../platform/files.ts';
import { type Argv, runProcess } from '../../platform/process.ts';
import { clip, dollars, endOf, fenced, startOf } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { storable } from '../format.ts';
import { logMetric } from '../metrics.ts';
import { MemoryStore } from '../store.ts';
import { BY_COMMAND, isValid, lessonOf, parseReflection, REFLECTION_PROMPT } from './document.ts';
import { factsOf } from './facts.ts';
import { type ReflectionOptions, reflectionOptions } from './options.ts';
import { saveReflection } from './save.ts';
import { readTranscript } from './transcript.ts';

export interface SessionAgent {
  /** As the user gave it. */
  readonly command: Argv;
  readonly name?: string;
}

export interface ReflectionOrder {
  readonly transcript: string;
  readonly agent?: SessionAgent;
}

type Answer = AgentReply & { readonly by: string };

/** About 25,000 tokens, which bounds the price of a reflection. */
const MAX_TRANSCRIPT = 100_000;
const MAX_SECTION = 2000;
const MAX_NOTES = 20_000;

/** Has a model write the reflection on a session. What came of it, and its cost, go in the metrics log. */
export async function reflect(workspace: Workspace, job: ReflectionOrder, signal: AbortSignal): Promise<void> {
  const store = new MemoryStore(workspace);
  const options = reflectionOptions(workspace);
  const asked = options.command
    ? askCommand(workspace, options, job.transcript, signal)
    : askOwnAgent(workspace, options, job, signal);
  const answer = await asked.catch((error): Answer => ({ by: 'nobody', reply: '', error: messageOf(error) }));
  if (!answer || signal.aborted) return;
  const { by, costUsd } = answer;
  const error = answer.error ?? (await keep(store, job.transcript, answer).catch(messageOf));
  logMetric(store, { type: 'reflection', payload: { by, costUsd, error: error && excerpt(error, 300) } });
}

/** The name of an agent that can be run read-only. Any other program, a shell say, must never be handed a prompt. */
export async function readOnlyName({ command, name }: SessionAgent): Promise<string | undefined> {
  const adapter = await findAdapter(command, name);
  return adapter?.readOutput && adapter.name;
}

/** Asks an agent with Reckoner's and reinforce's reflections off, so that no reflection is ever reflected on. */
export async function consult(
  workspace: Workspace,
  agent: SessionAgent,
  question: { prompt: string; role: 'summarise' | 'plan'; signal: AbortSignal },
): Promise<Answer> {
  const options = reflectionOptions(workspace);
  const by = (await readOnlyName(agent)) ?? agent.command[0];
  const model = (by === 'opencode' && options.opencodeModel) || options.model;
  const quiet = { ...workspace, env: { ...workspace.env, REINFORCE_DISABLED: '1' } };
  const limits = { model, timeoutMs: options.timeoutSec * 1000 };
  return { by, ...(await askAgent(quiet, { ...question, ...limits, command: agent.command, agentName: agent.name })) };
}

async function askOwnAgent(
  workspace: Workspace,
  options: ReflectionOptions,
  { agent, transcript }: ReflectionOrder,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  if (!options.useModel || !agent || !(await readOnlyName(agent))) return undefined;
  const whole = readFileSync(transcript, 'utf8');
  const text =
    whole.length > MAX_TRANSCRIPT
      ? `${startOf(whole, MAX_TRANSCRIPT * 0.3)}\n…\n${endOf(whole, MAX_TRANSCRIPT * 0.7)}`
      : whole;
  return consult(workspace, agent, {
    prompt: `${REFLECTION_PROMPT}\n\n${fenced(text.trim())}`,
    role: 'summarise',
    signal,
  });
}

async function askCommand(
  workspace: Workspace,
  options: ReflectionOptions,
  transcript: string,
  signal: AbortSignal,
): Promise<Answer> {
  const output = `${transcript}.out`;
  const env = {
    ...workspace.env,
    REINFORCE_DISABLED: '1',
    REINFORCE_REFLECT_PROMPT: REFLECTION_PROMPT,
    REINFORCE_TRANSCRIPT_PATH: transcript,
    REINFORCE_REPO_ROOT: workspace.project.root,
    REINFORCE_OUTPUT_FILE: output,
  };
  const limits = { signal, timeoutMs: options.timeoutSec * 1000, maxOutput: MAX_TRANSCRIPT };
  try {
    const { code, stdout, stderr, timedOut } = await runProcess(['sh', '-c', options.command ?? ''], {
      ...limits,
      cwd: workspace.project.root,
      env,
      input: readFileSync(transcript),
    });
    const error = timedOut ? 'The command ran out of time.' : `The command exited with code ${code}. ${stderr}`;
    return {
      by: BY_COMMAND,
      reply: readText(output)?.trim() || stdout.toString(),
      error: code === 0 ? undefined : error,
    };
  } finally {
    rmSync(output, { force: true });
  }
}

/** Saves a valid reflection and its lesson. Resolves to what is wrong with any other. */
async function keep(
  store: MemoryStore,
  transcript: string,
  { by, reply, costUsd }: Answer,
): Promise<string | undefined> {
  if (/^\W*(?:SKIP\W*)?$/.test(reply)) return undefined;
  const written = Object.entries(parseReflection(storable(reply)));
  const sections = Object.fromEntries(written.map(([name, text]) => [name, clip(text, MAX_SECTION)]));
  if (by === BY_COMMAND && /^(?:#+|[-*]) \S/m.test(reply)) sections.Notes = clip(storable(reply), MAX_NOTES);
  if (!isValid(sections)) return `The answer was not a reflection: ${reply}`;
  await saveReflection(
    store.places,
    transcript,
    sections,
    costUsd === undefined ? by : `${by}, for ${dollars(costUsd)}`,
  );
  const lesson = lessonOf(sections);
  if (!lesson) return undefined;
  const { files } = factsOf(readTranscript(transcript));
  const named = files.filter((file) => lesson.includes(file.slice(file.lastIndexOf('/') + 1)));
  await store.add({ category: 'mistakes', source: 'reflection', summary: clip(lesson, 600), files: named });
  return undefined;
}
