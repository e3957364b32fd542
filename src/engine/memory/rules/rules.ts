import { isAbsolute, relative } from 'node:path';
import ignore from 'ignore';
import { SetupError } from '../../platform/errors.ts';
import { redact } from '../../platform/redact.ts';
import { shellWords } from '../../platform/shell-words.ts';
import { oneLine } from '../../platform/text.ts';
import type { Entry, Target } from '../entry.ts';
import { logMetric } from '../metrics.ts';
import type { MemoryStore } from '../store.ts';

/** An entry of rules.md that says what it forbids. */
export type Rule = Entry & { readonly target: Target };

export interface RuleDraft {
  /** What the agent is told when the rule stops it. */
  readonly say: string;
  readonly target: Target;
  /** Limits a pattern to these globs. */
  readonly files?: readonly string[];
  /** It waits for the user's yes. */
  readonly proposed?: boolean;
}

const MAX_TARGET = 1000;
const MAX_SAY = 1000;
/** Each set of braces and each `**` multiplies the time that a match takes. */
const MAX_ALTERNATIVES = 1000;
const MAX_DOUBLE_STARS = 4;

/** Why a glob cannot be matched in good time, if it cannot. */
function flawOfGlob(glob: string): string | undefined {
  if (glob.length > MAX_TARGET) return `A glob takes up to ${MAX_TARGET} characters. Write a simpler one.`;
  const alternatives = (glob.match(/[{,][^{}]*/g) ?? []).reduce((all, each) => all * each.split(',').length, 1);
  if (alternatives <= MAX_ALTERNATIVES && glob.split('**').length - 1 <= MAX_DOUBLE_STARS) return undefined;
  return `A glob may have ${MAX_DOUBLE_STARS} ** and stand for ${MAX_ALTERNATIVES} others. Write a simpler one.`;
}

export function flawOfGlobs({ target, files = [] }: Pick<RuleDraft, 'target' | 'files'>): string | undefined {
  return (target.kind === 'path' ? target.text.split(/,\s+/) : files).map(flawOfGlob).find(Boolean);
}

export function rulesOf(store: MemoryStore): Rule[] {
  return store.entries().filter((entry): entry is Rule => entry.category === 'rules' && entry.target !== undefined);
}

export function findRule(store: MemoryStore, { kind, text }: Target): Rule | undefined {
  return rulesOf(store).find(({ target }) => target.kind === kind && target.text === text);
}

/** Whether a path, relative to the root, is among some globs. They read as in .gitignore, with `{a,b}` besides. */
export function isCovered(path: string, globs: readonly string[]): boolean {
  const expand = (glob: string): string[] => {
    const [, before, choices, after] = /^(.*?)\{([^{}]*)\}(.*)$/.exec(glob) ?? [];
    return choices ? choices.split(',').flatMap((choice) => expand(before + choice + after)) : [glob];
  };
  const plain = globs
    .flatMap((glob) => (flawOfGlob(glob) ? [] : expand(glob)))
    .map((glob) => glob.replace(/^\.\//, '/'));
  // A folder that is deleted or moved is named without its slash.
  return ignore.isPathValid(path) && [path, `${path}/`].some((each) => ignore().add(plain).ignores(each));
}

/** Saves a rule. Adding one that was only proposed says yes to it. A pattern must have passed `checkPattern`. */
export async function addRule(store: MemoryStore, draft: RuleDraft): Promise<Entry> {
  const { say, files = [], proposed } = draft;
  const target = checked(draft, store.workspace.project.root);
  const fingerprint = ['rule', target.kind, oneLine(target.text), ...files].join('|');
  const known = rulesOf(store).find(
    (rule) =>
      rule.target.kind === target.kind && rule.target.text === target.text && rule.files.join() === files.join(),
  );
  if (known && (proposed || (!known.proposed && known.summary === say.trim()))) return known;
  if (known) await removeRule(store, known);
  return store.add({
    category: 'rules',
    source: proposed ? 'proposal' : 'user',
    fingerprint,
    summary: say,
    target,
    files,
    proposed,
  });
}

/** The log tells a running session that this removal was the user's. */
export async function removeRule(store: MemoryStore, rule: Entry): Promise<void> {
  logMetric(store, { type: 'rule-removed', payload: { id: rule.id } });
  await store.remove(rule);
}

function checked({ say, target: { kind, text: given }, files = [] }: RuleDraft, root: string): Target {
  const text =
    kind === 'path' && isAbsolute(given) && given.startsWith(`${root}/`) ? `/${relative(root, given)}` : given.trim();
  if (!say.trim() || say.length > MAX_SAY)
    throw new SetupError(`A rule must say what to do instead, in at most ${MAX_SAY} characters.`);
  if (!text || text.length > MAX_TARGET) throw new SetupError(`A rule's ${kind} takes 1 to ${MAX_TARGET} characters.`);
  if (redact(text) !== text)
    throw new SetupError(`That ${kind} looks like a secret, which is never stored. Leave the value out.`);
  if (kind !== 'pattern' && files.length > 0)
    throw new SetupError('Only a pattern can be limited to files. Leave them out.');
  if (kind === 'command' && !shellWords(text)?.length)
    throw new SetupError('A command rule takes the first words of one command, such as "git push --force".');
  if (kind === 'path' && /^(?:\.\.|~)(?:\/|$)|^[!#]|\n/.test(text))
    throw new SetupError('A path rule takes one glob inside the project, such as "src/generated/".');
  const flaw = flawOfGlobs({ target: { kind, text }, files });
  if (flaw) throw new SetupError(flaw);
  return { kind, text };
}
