import { rm } from 'node:fs/promises';
import { LineSplitter } from '../platform/lines.ts';
import { AGENT_VARIABLE } from '../platform/presence.ts';
import { type Argv, type ProcessOptions, runProcess } from '../platform/process.ts';
import { requireProgram } from '../platform/programs.ts';
import { clip, oneLine } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { AgentAdapter, Launch, OutputFacts } from './adapter.ts';
import { bareCommand, withModel } from './command-line.ts';
import { plainLaunch } from './plain-launch.ts';
import { createRuntimeDir, findAdapter } from './registry.ts';
import { type ModelRole, routeCommand } from './routing.ts';

export type RunOptions = Pick<ProcessOptions, 'signal' | 'timeoutMs' | 'onOutput'>;

export interface AgentReply {
  /** The agent's last message, or all that any other command printed. */
  readonly reply: string;
  /** Absent when the agent does not report it. */
  readonly costUsd?: number;
  /** Why the run failed. */
  readonly error?: string;
}

export type RunResult = AgentReply & Pick<OutputFacts, 'session' | 'sessionCostUsd' | 'refused'>;

const MAX_REPLY_BYTES = 1024 * 1024;

/** Folds an agent's JSON lines into one result, and shows its messages as text on the way. */
class OutputReader {
  result: RunResult = { reply: '' };
  private readonly lines = new LineSplitter();
  private inMessage = false;

  constructor(
    private readonly read: (line: never) => OutputFacts | undefined,
    private readonly show: (text: string) => void,
    private readonly onCost?: (costUsd: number) => void,
  ) {}

  push(chunk: Buffer): void {
    for (const line of this.lines.push(chunk)) this.take(line);
  }

  end(): RunResult {
    this.take(this.lines.rest);
    this.fold({ pause: true });
    return this.result;
  }

  private take(line: string): void {
    try {
      this.fold(this.read(JSON.parse(line) as never) ?? {});
    } catch {
      // Wrappers and the user's own plugins print among the JSON.
      if (line.trim()) this.show(`${line}\n`);
    }
  }

  private fold({ message, delta, pause, costUsd, refused, ...facts }: OutputFacts): void {
    const next = { ...this.result };
    if (pause && this.inMessage) this.show('\n');
    if (pause) this.inMessage = false;
    if (message?.trim() || delta) {
      next.reply = message ?? (this.inMessage ? next.reply : '') + delta;
      next.error = undefined;
      this.inMessage = delta !== undefined;
      this.show(delta ?? `${message?.trim()}\n`);
    }
    if (refused?.length) next.refused = [...(next.refused ?? []), ...refused];
    if (costUsd !== undefined) {
      next.costUsd = (next.costUsd ?? 0) + costUsd;
      this.onCost?.(next.costUsd);
    }
    this.result = { ...next, ...Object.fromEntries(Object.entries(facts).filter(([, value]) => value)) };
  }
}

/** Runs a headless launch to its end, confined if the workspace is. `onOutput` gets text, never the agent's JSON. */
export async function runLaunch(
  workspace: Workspace,
  launch: Launch,
  adapter: AgentAdapter | undefined,
  { signal, timeoutMs, onOutput }: RunOptions,
  onCost?: (costUsd: number) => void,
): Promise<RunResult> {
  const reader =
    adapter?.readOutput &&
    new OutputReader(adapter.readOutput, (text) => onOutput?.(Buffer.from(text), 'stdout'), onCost);
  // Some agents trust PWD over the directory that they were started in.
  const where = {
    cwd: workspace.cwd,
    env: { ...workspace.env, PWD: workspace.cwd, [AGENT_VARIABLE]: '1', ...launch.env },
  };
  const { code, stdout, stderr, timedOut } = await runProcess(launch.command, {
    confine: workspace.confine,
    ...where,
    input: launch.input,
    signal,
    timeoutMs,
    maxOutput: MAX_REPLY_BYTES,
    onOutput: (chunk, stream) => (reader && stream === 'stdout' ? reader.push(chunk) : onOutput?.(chunk, stream)),
  });
  const result = reader?.end() ?? { reply: stdout.toString() };
  const ending = timedOut ? 'ran out of time' : code === 0 ? 'reported an error' : `exited with code ${code}`;
  const detail = result.error ?? (reader && !timedOut ? stderr.toString().trim().split('\n').at(-1) : undefined);
  const error = `${adapter?.name ?? launch.command[0]} ${ending}${detail ? `: ${clip(oneLine(detail), 300)}` : ''}`;
  return { ...result, reply: result.reply.trim(), error: code !== 0 || result.error ? error : undefined };
}

export interface AgentQuestion extends RunOptions {
  /** May be a running session's command: of a known agent's arguments, only those that choose a model are kept. */
  readonly command: Argv;
  /** Overrides recognition of the agent. */
  readonly agentName?: string;
  readonly prompt: string;
  /** Overrides both the command's own choice and `[routing]`. */
  readonly model?: string;
  /** `summarise` unless given. */
  readonly role?: ModelRole;
}

/**
 * Puts one question to an agent, in a new conversation, read-only and with no hooks of Reckoner's. Any other command
 * gets the prompt on stdin, and nothing keeps it from writing.
 */
export async function askAgent(workspace: Workspace, question: AgentQuestion): Promise<AgentReply> {
  const { prompt, role = 'summarise' } = question;
  requireProgram(question.command, workspace.env);
  const adapter = await findAdapter(question.command, question.agentName);
  const command = adapter?.readOutput
    ? withModel(
        routeCommand(bareCommand(question.command, adapter.name), workspace.settings, adapter.name, role),
        question.model,
      )
    : question.command;
  const context = { command, workspace, runtimeDir: createRuntimeDir() };
  try {
    const launch = (await adapter?.headless(context, { prompt, access: 'read-only' })) ?? plainLaunch(context, prompt);
    const { reply, costUsd, sessionCostUsd, error } = await runLaunch(workspace, launch, adapter, question);
    return { reply, costUsd: sessionCostUsd ?? costUsd, error };
  } finally {
    await rm(context.runtimeDir, { recursive: true, force: true });
  }
}
