import { type ChildProcess, spawn } from 'node:child_process';
import { installedPath } from '../../platform/install.ts';
import type { Emit } from '../../platform/notices.ts';
import { readMetrics, recurrences } from '../metrics.ts';
import type { MemoryStore } from '../store.ts';
import { factsOf, isNotable, isTrivial, journalOf, sectionsOf } from './facts.ts';
import { type ReflectionOptions, readConsent, reflectionOptions, saveConsent } from './options.ts';
import { pendingReflections } from './pending.ts';
import type { ReflectionOrder, SessionAgent } from './reflect.ts';
import { saveReflection } from './save.ts';
import {
  claimAbandoned,
  markOpen,
  pruneTranscripts,
  type Row,
  readTranscript,
  Transcript,
  transcriptsOf,
} from './transcript.ts';
import { findPatterns, MAX_REFLECTIONS, triage } from './triage.ts';

export interface SessionLogOptions {
  /** Someone is there to read a notice, and to type a slash command. */
  readonly attended: boolean;
  /** False for a task, which has nobody to remind, and whose worktree may be gone before a model could start in it. */
  readonly followsUp: boolean;
  /** Runs work in order, and reports its failure. */
  later(work: () => unknown): void;
}

const RESTORES = ['undo', 'redo', 'return'];

/** These bound what one launch can spend: two idle reflections, the one at exit, and two for crashed sessions. */
const MAX_IDLE_CALLS = 2;
const MAX_RECOVERY_CALLS = 2;
const MAX_RECENT_ROWS = 2000;
const OFFER_AT = 2;

/** Keeps the session's transcript, and sees to it that the session gets its reflection. */
export class SessionLog {
  private settled?: ReflectionOptions;
  private transcript?: Transcript;
  /** What has happened since the last compaction, for the journal. */
  private recent: Row[] = [];
  private started = false;
  private repeats?: boolean;
  private idleCalls = 0;
  private idle?: NodeJS.Timeout;
  private writer?: ChildProcess;

  /** The agent whose headless mode writes the reflection. */
  agent?: SessionAgent;
  /** Set while the transcript is owed a reflection. */
  private close?: () => void;

  constructor(
    private readonly store: MemoryStore,
    private readonly emit: Emit,
    private readonly session: SessionLogOptions,
  ) {}

  add(type: string, properties: object): void {
    this.session.later(() => this.capture(type, properties));
  }

  async finish(): Promise<void> {
    clearTimeout(this.idle);
    await this.reflectOnSession();
  }

  private get options(): ReflectionOptions {
    this.settled ??= reflectionOptions(this.store.workspace);
    return this.settled;
  }

  private pendingIfDue(): number {
    const pending = this.options.off || !this.session.followsUp ? [] : pendingReflections(this.store.places);
    if (pending.length < this.options.reminderThreshold) return 0;
    // A retro acts only on what repeats. A check's failure that does has its lesson, which is flagged if it fails.
    this.repeats ??=
      findPatterns(triage(pending, Date.now()).slice(0, MAX_REFLECTIONS)).some(
        ({ text }) => !/^\S+:\d+: /.test(text),
      ) || [...recurrences(readMetrics(this.store)).values()].some(({ flagged }) => flagged);
    return this.repeats ? pending.length : 0;
  }

  /** Sees to the transcripts of sessions that crashed, and reminds the user of pending reflections. */
  async start(): Promise<void> {
    if (this.started || this.options.off) return;
    this.started = true;
    const directory = transcriptsOf(this.store);
    for (let taken = 0; this.session.followsUp; taken++) {
      const crashed = claimAbandoned(directory);
      if (!crashed) break;
      await this.reflect(crashed.path, taken < MAX_RECOVERY_CALLS, crashed.close);
    }
    pruneTranscripts(directory, this.store.workspace.settings.memory.transcript_days);
    const pending = this.pendingIfDue();
    const message = `${pending} reflections are pending. ${this.session.attended ? '/' : 'reckoner '}reinforce turns them into changes.`;
    if (pending > 0) this.emit({ type: 'notice', level: 'info', message });
    else await this.offerModel();
  }

  /** Said once ever, when there are reflections to show for it, and as a notice, which takes no keys from the agent. */
  private async offerModel(): Promise<void> {
    const { workspace } = this.store;
    const open =
      this.session.attended && this.options.useModel === undefined && !this.options.command && !readConsent(workspace);
    if (!open || pendingReflections(this.store.places).length < OFFER_AT) return;
    await saveConsent(workspace, { commands: [] });
    const message = '/reinforce allow has the model reflect on each session, at its usual price.';
    this.emit({ type: 'notice', level: 'info', message });
  }

  private async capture(type: string, properties: object): Promise<void> {
    if (type === 'compaction') await this.journal();
    else if (this.recent.push({ time: '', type, properties: { ...properties } }) > MAX_RECENT_ROWS) this.recent.shift();
    if (this.options.off) return;
    if (type === 'turn-start') {
      clearTimeout(this.idle);
      await this.start();
      this.transcript ??= new Transcript(transcriptsOf(this.store), this.options.transcriptMaxBytes);
    }
    if (!this.transcript) return;
    if (type === 'turn-start' || RESTORES.includes(type)) this.close ??= markOpen(this.transcript.path);
    this.transcript.append(type, properties);
    if (type === 'turn-end' && this.options.idleSec > 0) {
      const reflect = (): unknown => this.idleCalls++ < MAX_IDLE_CALLS && this.reflectOnSession();
      this.idle = setTimeout(() => this.session.later(reflect), this.options.idleSec * 1000).unref();
    }
  }

  private async journal(): Promise<void> {
    const rows = this.recent.splice(0);
    const facts = factsOf(rows);
    if (facts.prompts.length + facts.files.length + facts.tools === 0) return;
    await this.store.add({ category: 'journal', source: 'compaction', summary: journalOf(facts), files: facts.files });
  }

  private async reflectOnSession(): Promise<void> {
    const { transcript, close } = this;
    if (!transcript || !close) return;
    this.close = undefined;
    // An idle reflection that is still being written is out of date.
    this.writer?.kill();
    this.writer = await this.reflect(transcript.path, true, close);
  }

  /** The facts are saved at once, so that nothing is lost if the model, which then replaces them, fails. */
  private async reflect(transcript: string, withModel: boolean, close: () => void): Promise<ChildProcess | undefined> {
    const { workspace } = this.store;
    const facts = factsOf(readTranscript(transcript));
    if (isNotable(facts))
      await saveReflection(this.store.places, transcript, sectionsOf(facts), 'Reckoner, from the facts alone');
    close();
    // The user may have said yes or no since the session began.
    const { command, useModel } = reflectionOptions(workspace);
    if (!withModel || !(command || useModel) || !this.session.followsUp || isTrivial(facts)) return undefined;
    const job: ReflectionOrder = { transcript, agent: this.agent };
    const env = { ...workspace.env, RECKONER_REFLECTION: JSON.stringify(job) };
    const child = spawn(process.execPath, [installedPath('dist/reflect.js')], {
      cwd: workspace.cwd,
      env,
      detached: true,
      stdio: 'ignore',
    });
    child.on('error', (error) => this.emit({ type: 'fault', part: 'memory', message: error.message })).unref();
    return child;
  }
}
