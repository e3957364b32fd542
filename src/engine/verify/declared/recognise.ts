import { posix } from 'node:path';
import type { Folder } from '../../languages/folder.ts';
import { CHECKED_LANGUAGES } from '../../languages/registry.ts';
import { type Call, type Tool, textOf, type Word } from '../../languages/tool.ts';
import { commandsIn } from './shell.ts';

export type CheckedLanguage = (typeof CHECKED_LANGUAGES)[number];

/** A call, and what stood in front of it. */
export interface Launched {
  readonly call: Call;
  /** The launchers that stay, ready to be put before a command. */
  readonly lead: string;
  readonly measured: boolean;
  readonly env: Readonly<Record<string, string>>;
}

export interface Recognised {
  readonly tool: Tool;
  readonly language: CheckedLanguage;
  readonly name: string;
}

const PLAIN_LAUNCHER = /^(?:env|cross-env|time|exec)$/;

/** Whether a word means the same wherever it runs. */
export const isFixed = ({ text }: Word): boolean => !/[$`~]/.test(text.replace(/'[^']*'/g, ''));

export const variablesOf = (assignments: readonly Word[]): Record<string, string> =>
  Object.fromEntries(assignments.map(({ value }) => value.split(/=([\s\S]*)/, 2)));

export function callOf(words: readonly Word[], folder: Folder): Call {
  const line = words.map(({ value }, at) => (at === 0 ? posix.basename(value) : value)).join(' ');
  return { folder, words, text: textOf(words), line, builds: [] };
}

/** Takes one launcher, or one variable that is set for the command, off its front. */
export function unwrap(launched: Launched): Launched | undefined {
  const { call, lead, env } = launched;
  const { words, folder, text } = call;
  const [first, ...rest] = words;
  if (!first || rest.length === 0) return undefined;
  if (PLAIN_LAUNCHER.test(first.value) && !rest[0]?.value.startsWith('-'))
    return { ...launched, call: callOf(rest, folder) };
  if (/^\w+=/.test(first.text)) {
    const set = isFixed(first) ? { env: { ...env, ...variablesOf([first]) } } : { lead: `${lead}env ${first.text} ` };
    return { ...launched, ...set, call: callOf(rest, folder) };
  }
  for (const { match, as, measures = false } of CHECKED_LANGUAGES.flatMap(
    ({ checking }) => checking.detection.launchers ?? [],
  )) {
    const written = match.exec(text)?.[0];
    const inner = written && commandsIn(text.slice(written.length))[0];
    if (!written || !inner) continue;
    const started = callOf([...inner.assignments, ...inner.words], folder);
    const kept = as?.(written, started.words[0]?.value ?? '', folder) ?? written;
    return { call: started, lead: lead + kept, env, measured: launched.measured || measures };
  }
  return undefined;
}

/** The known tool that a call runs. Its name must end where a word does. */
export function recognise({ line }: Call): Recognised | undefined {
  for (const language of CHECKED_LANGUAGES) {
    for (const tool of language.checking.detection.tools) {
      const [name] = new RegExp(`(?:${tool.match.source})(?= |$)`).exec(line) ?? [];
      if (name) return { tool, language, name };
    }
  }
  return undefined;
}
