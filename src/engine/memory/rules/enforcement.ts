import { basename, dirname, join, relative } from 'node:path';
import type { CheckpointStore } from '../../checkpoints/store.ts';
import { readHeadRef } from '../../platform/head.ts';
import type { Emit } from '../../platform/notices.ts';
import { redact } from '../../platform/redact.ts';
import { oneLine } from '../../platform/text.ts';
import type { Outline } from '../../policy/outline.ts';
import type { Failure } from '../../verify/types.ts';
import { RULES_CHECK } from '../entry.ts';
import { logMetric, readMetrics } from '../metrics.ts';
import type { MemoryStore } from '../store.ts';
import { describeTarget } from './describe.ts';
import { findBreaches, type PatternSearch } from './patterns.ts';
import { flawOfGlobs, isCovered, type Rule, rulesOf } from './rules.ts';
import { isForbiddenBy } from './spellings.ts';

export interface Refusal {
  readonly rule?: Rule;
  /** For the user. */
  readonly cause: string;
  /** For the model. */
  readonly reason: string;
}

/** Enough of the log's end to hold what happened during one turn. */
const RECENT_BYTES = 64 * 1024;

const CHANGES_RULES =
  /^(?:(?:node|bun) (?:-\S+ )*(?:\S*\/)?)?reck(?:oner)?(?:\.js|@\S+)? (?:-\S+ )*rules? (?:-\S+ )*(?:add|accept|remove)\b/i;

/** The rule that a call would break, if any. */
export function refusalOf(store: MemoryStore, rules: readonly Rule[], outline: Outline): Refusal | undefined {
  const { commands, writes, deletes } = outline;
  const { root } = store.workspace.project;
  // A linked worktree's copy of shared rules becomes the project's when its branch is merged.
  const copies = ['.reckoner', '.pi'].map((name) => join(root, name, 'memory'));
  const folders = [...store.places.folders.map(({ directory }) => directory), ...copies];
  const changesRules =
    commands.some(([program = '', ...args]) => CHANGES_RULES.test([basename(program), ...args].join(' '))) ||
    writes.some((path) => basename(path).toLowerCase() === 'rules.md' && folders.includes(dirname(path))) ||
    deletes.some((path) => rules.some((rule) => rule.path.startsWith(`${path}/`)));
  if (changesRules) {
    const cause = 'Only the user changes the rules';
    return { cause, reason: `${cause}, so Reckoner stopped it. Propose one with the remember tool, or ask the user.` };
  }
  const touches = (glob: string): boolean =>
    writes.some((path) => isCovered(relative(root, path), [glob])) ||
    deletes.some((path) => join(root, glob).startsWith(`${path}/`) && glob.slice(0, -1).includes('/'));
  const rule = rules.find(({ target: { kind, text } }) =>
    kind === 'command'
      ? commands.some((argv) => isForbiddenBy(text, argv))
      : kind === 'path' && text.split(/,\s+/).some(touches),
  );
  if (!rule) return undefined;
  const cause = `A rule of the user's ${describeTarget(rule.target)}`;
  return { rule, cause, reason: redact(`${cause}, so Reckoner stopped it. The rule says: ${oneLine(rule.summary)}`) };
}

/** Holds a session's agent to the rules. Those that stood when a turn began stand until it ends, whatever it does. */
export class Enforcement {
  private atStart?: { readonly rules: readonly Rule[]; readonly time: number; readonly head?: string };
  /** The pattern rules that the last verdict found broken. A breach counts once, however long it stands. */
  private broken = new Set<string>();
  /** The patterns that have been checked for being code, as one that was written by hand may not be. */
  private readonly checked = new Set<string>();

  constructor(
    private readonly store: MemoryStore,
    private readonly checkpoints: CheckpointStore,
    private readonly emit: Emit,
    private readonly loadSearch: () => Promise<PatternSearch>,
  ) {}

  turnStarted(): void {
    this.atStart = { rules: this.onFile(), time: Date.now(), head: this.head() };
    for (const rule of this.atStart.rules) {
      const flaw = flawOfGlobs(rule);
      if (flaw)
        this.emit({ type: 'notice', level: 'warning', message: `${rule.path}:${rule.line} is not enforced. ${flaw}` });
    }
  }

  refuse(outline: Outline): Refusal | undefined {
    const refusal = refusalOf(this.store, this.inForce(), outline);
    if (refusal?.rule) this.count(refusal.rule.id);
    return refusal;
  }

  /** What the changes between two trees hold that a pattern forbids. */
  async breaches(from: string, to: string): Promise<Failure[]> {
    const rules = this.inForce().filter(({ target }) => target.kind === 'pattern');
    if (rules.length === 0) return [];
    const search = await this.loadSearch();
    for (const { target, path, line } of rules.filter((each) => !this.checked.has(each.target.text))) {
      this.checked.add(target.text);
      const problem = search.problemOf(target.text);
      if (problem)
        this.emit({ type: 'notice', level: 'warning', message: `${path}:${line} enforces nothing. ${problem}` });
    }
    return findBreaches(search, this.checkpoints, rules, { from, to });
  }

  /** Counts the rules among a verdict's new failures. */
  saw(introduced: readonly Failure[]): void {
    const broken = new Set(introduced.flatMap(({ check, code = '' }) => (check === RULES_CHECK ? code : [])));
    for (const id of broken) if (!this.broken.has(id)) this.count(id);
    this.broken = broken;
  }

  /** Puts back a rule that left its file during the turn. Without hooks, nothing could have stopped that. */
  async turnEnded(): Promise<void> {
    const missing = this.missing();
    this.atStart = undefined;
    for (const rule of missing) {
      await this.store.add({ ...rule, fingerprint: rule.fingerprint ?? `rule|${rule.id}` });
      const message = `The rule that ${describeTarget(rule.target)} was removed during the turn, and is back. "rule remove" removes it.`;
      this.emit({ type: 'notice', level: 'warning', message });
    }
  }

  /** The branch of the main worktree, where the project's rules lie. */
  private head(): string | undefined {
    return readHeadRef(this.store.workspace.project.commonDir);
  }

  private onFile(): Rule[] {
    return rulesOf(this.store).filter(({ proposed }) => !proposed);
  }

  private inForce(): Rule[] {
    return [...this.onFile(), ...this.missing()];
  }

  /** Another branch may rightly have other rules. */
  private missing(): Rule[] {
    const { atStart, store } = this;
    const now = this.onFile();
    const same = (a: Rule, b: Rule): boolean => a.target.text === b.target.text && a.files.join() === b.files.join();
    // A task cannot reach the files that its rules are in, so a change there is the user's, as is one under their home.
    const exposed =
      store.places.own.scope === 'project' ? atStart?.rules.filter(({ scope }) => scope === 'project') : [];
    const gone = exposed?.filter((rule) => !now.some((each) => same(each, rule))) ?? [];
    if (!atStart || gone.length === 0 || atStart.head !== this.head()) return [];
    const removals = readMetrics(store, RECENT_BYTES).flatMap((row) =>
      row.type === 'rule-removed' && row.timestamp >= atStart.time ? row.payload.id : [],
    );
    return gone.filter(({ id }) => !removals.includes(id));
  }

  private count(id: string): void {
    try {
      logMetric(this.store, { type: 'rule-held', payload: { id } });
    } catch {
      // A full disk must not change what a rule decides.
    }
  }
}
