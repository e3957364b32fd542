import { SetupError } from '../platform/errors.ts';
import type { GrammarSource, Syntax } from './language.ts';
import { LANGUAGES } from './registry.ts';

/** The name of a grammar, such as `tsx`. */
export type Grammar = string;

export const GRAMMARS: ReadonlyMap<Grammar, GrammarSource & { readonly syntax: Syntax }> = new Map(
  LANGUAGES.flatMap(({ syntax }) => syntax ?? []).flatMap((syntax) =>
    Object.entries(syntax.grammars).map(([name, source]) => [name, { ...source, syntax }] as const),
  ),
);

/** What a search can be limited to. */
export const LANGUAGE_NAMES: readonly string[] = [...GRAMMARS].flatMap(([name, { variantOf }]) =>
  variantOf ? [] : name,
);

const BY_EXTENSION = new Map([...GRAMMARS].flatMap(([name, { extensions }]) => extensions.map((each) => [each, name])));

export function grammarOf(path: string): Grammar | undefined {
  return BY_EXTENSION.get(path.slice(path.lastIndexOf('.') + 1 || path.length).toLowerCase());
}

export function syntaxOf(grammar: Grammar): Syntax {
  const syntax = GRAMMARS.get(grammar)?.syntax;
  if (!syntax) throw new Error(`There is no grammar named ${grammar}.`);
  return syntax;
}

export function languageOf(grammar: Grammar): string {
  return GRAMMARS.get(grammar)?.variantOf ?? grammar;
}

/** Reads a language's name or file extension, in any letter case. */
export function languageNamed(given: string): string {
  const word = given.trim().toLowerCase();
  const named = [...GRAMMARS].find(([name, { aliases }]) => name === word || aliases?.includes(word))?.[0];
  const grammar = named ?? grammarOf(`.${word}`);
  if (!grammar) throw new SetupError(`Cannot parse "${given}". Use one of ${LANGUAGE_NAMES.join(', ')}.`);
  return languageOf(grammar);
}
