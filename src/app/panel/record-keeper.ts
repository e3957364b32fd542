import { isDeepStrictEqual } from 'node:util';
import { withoutPrompt } from '../../engine/agents/resume.ts';
import { excerpt } from '../../engine/platform/excerpt.ts';
import type { JsonFile } from '../../engine/platform/json-file.ts';
import type { Argv } from '../../engine/platform/process.ts';
import { isUsersPrompt } from '../../engine/platform/prompts.ts';
import { MASK, redact, redactCommand } from '../../engine/platform/redact.ts';
import type { SessionEvent } from '../../engine/session/events.ts';
import { exitCodeOf } from '../../engine/verify/verdict.ts';
import type { AgentExit, PanelStart } from '../cockpit/protocol.ts';
import type { SessionRecord, SessionState } from '../sessions/records.ts';
import { recordFile, saveNamed } from '../sessions/records.ts';
import type { PromptQueue } from './prompt-queue.ts';
import type { QuestionQueue } from './questions.ts';
import type { State } from './state.ts';
import { roomOf } from './status.ts';
import type { Store } from './store.ts';

/** These keep a record small enough that fifty are read at a glance. */
const MAX_PROMPTS = 20;
const MAX_PROMPT_LENGTH = 1000;
const MAX_FILES = 1000;
const MAX_SAID = 300;

function withoutSecrets(command: Argv): Argv | undefined {
  return redactCommand(command).some((word) => word.includes(MASK)) ? undefined : command;
}

/** Keeps the session's record true, which is all that the board and the scripts know of it. */
export class RecordKeeper {
  record: SessionRecord;
  /** Called after each change that was stored. */
  onChange?: () => void;
  private readonly file: JsonFile<SessionRecord>;
  private readonly home: string;
  private stored: SessionRecord;
  private turnId?: string;
  /** A part of Reckoner failed in this turn, so no verdict can be relied on. */
  private faulted = false;
  private turnFailed = false;
  private verdictCode: number;

  constructor(
    start: PanelStart,
    private readonly store: Store,
    private readonly questions: QuestionQueue,
    private readonly queue: PromptQueue,
  ) {
    this.home = start.request.listedIn;
    this.file = recordFile(this.home, start.record.id);
    this.stored = start.record;
    this.verdictCode = start.record.verdict ? (start.record.exitCode ?? 0) : 0;
    this.record = { ...start.record, command: withoutSecrets(start.request.command) };
  }

  /** Call it after the store has taken the event. */
  hear(event: SessionEvent): void {
    if (event.type === 'token') return;
    const { files, firstTurn = this.turnId, attached, verdict } = this.record;
    if (event.type === 'turn-start') this.beginTurn(event.id, event.prompt, event.conversation);
    else if (event.type === 'changed') {
      this.change({ firstTurn, files: [...new Set([...files, ...event.paths])].slice(0, MAX_FILES) });
      this.judged(undefined, 0);
    } else if (event.type === 'verify-end' && event.verdict)
      this.judged(event.verdict.status, exitCodeOf(event.verdict));
    else if (event.type === 'accepted' || event.type === 'restored') this.judged(undefined, 0);
    // Another session in the same files may have found a failure, or fixed one.
    else if (event.type === 'outstanding' && event.failures.length > 0) this.judged('failed', 1);
    else if (event.type === 'outstanding' && verdict === 'failed') this.judged(undefined, 0);
    else if (event.type === 'fault' && event.part !== 'memory') this.faulted = true;
    else if (event.type === 'turn-end') {
      // A round that was not checked, as when its feedback never reached the agent, leaves the failures as they were.
      if (!verdict && this.store.state.failing > 0) this.judged('failed', 1);
      this.turnFailed = event.outcome !== 'completed' || this.faulted;
      this.change({ said: excerpt(event.reply ?? '', MAX_SAID) || undefined, unseen: !attached });
    }
    this.change({ exitCode: this.turnFailed ? 1 : this.verdictCode });
    this.save();
  }

  private judged(verdict: SessionRecord['verdict'], exitCode: number): void {
    this.change({ verdict });
    this.verdictCode = exitCode;
  }

  change(fields: Partial<SessionRecord>): void {
    this.record = { ...this.record, ...fields };
  }

  /** An agent that exits unasked leaves its reason on the screen, and perhaps nobody was there to read it. */
  agentExited({ code, unasked, screen }: AgentExit): void {
    if (!unasked) return;
    const { exitCode } = this.record;
    const said = `The agent exited with code ${code}.`;
    this.change({ said, lastScreen: redact(screen), exitCode: code === 0 ? exitCode : 1 });
    this.save();
  }

  rename(name: string): void {
    this.record = saveNamed(this.home, this.record, name);
    this.save();
  }

  /** Brings the record up to date, and stores it if it has changed. */
  save(): void {
    const { state } = this.store;
    const [asked] = this.questions.asking.value.queue;
    this.change({
      state: this.stateOf(state, asked !== undefined),
      plan: state.mode === 'plan',
      branch: state.git?.branch ?? this.record.branch,
      context: roomOf(state.usage)?.percent ?? this.record.context,
      costUsd: state.usage.costUsd,
      question: asked && { ...asked.question, id: asked.id },
    });
    const shown = {
      ...this.record,
      said: this.record.lastScreen ? this.record.said : (this.queue.obstacle ?? this.record.said),
    };
    if (isDeepStrictEqual(shown, this.stored)) return;
    this.stored = shown;
    try {
      this.file.write(shown);
    } catch (error) {
      this.store.fault('sessions', error);
    }
    this.onChange?.();
  }

  private stateOf({ waiting, verifying, working }: State, asking: boolean): SessionState {
    if (asking || waiting || this.queue.obstacle) return 'waiting';
    if (verifying) return 'verifying';
    return working || this.queue.pending ? 'working' : 'idle';
  }

  /** An agent that another one starts takes part in a turn, and never begins one. So its conversation is never kept. */
  private beginTurn(id: string, prompt: string, conversation = this.record.conversation): void {
    const { command, prompts } = this.record;
    const all =
      prompt.trim() && isUsersPrompt(prompt)
        ? [...prompts, excerpt(prompt, MAX_PROMPT_LENGTH, (text) => text.trim())]
        : prompts;
    const isFirst = this.turnId === undefined;
    this.turnId = id;
    this.faulted = false;
    this.change({
      conversation,
      command: command && isFirst && conversation ? withoutPrompt(command, prompt) : command,
      prompts: all.length > MAX_PROMPTS ? all.toSpliced(1, 1) : all,
      said: undefined,
    });
  }
}
