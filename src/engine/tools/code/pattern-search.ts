import { GRAMMARS, type Grammar, grammarOf } from '../../languages/grammars.ts';
import type { PatternMatch, PatternSearch } from '../../memory/rules/patterns.ts';
import { collectAfter, parse } from './parser.ts';
import { adviceFor, cluesOf, METAVARIABLE, readPattern } from './pattern.ts';

function matchesIn(grammar: Grammar, pattern: string, text: string): PatternMatch[] {
  if (!text || !cluesOf(pattern).every((clue) => clue.test(text))) return [];
  const { matcher, problem } = readPattern(grammar, pattern);
  // A pattern that is not code in this language was meant for another.
  if (!matcher || problem) return [];
  const nodes = parse({ grammar, text }).findAll(matcher);
  collectAfter(text.length);
  return nodes.map((node) => ({
    line: node.range().start.line + 1,
    endLine: node.range().end.line + 1,
    text: node.text(),
  }));
}

/** ast-grep, for the patterns of rules. */
export const patternSearch: PatternSearch = {
  canParse: (path) => grammarOf(path) !== undefined,
  find(pattern, text, path) {
    const grammars = path === undefined ? [...GRAMMARS.keys()] : [grammarOf(path) ?? []].flat();
    return grammars.flatMap((grammar) => matchesIn(grammar, pattern, text));
  },
  problemOf(pattern) {
    if (!pattern.replace(METAVARIABLE, '').trim())
      return 'That pattern would match all code. Give one such as log($$$).';
    const valid = [...GRAMMARS.keys()].some((grammar) => {
      const { matcher, problem } = readPattern(grammar, pattern);
      return matcher && !problem;
    });
    return valid ? undefined : `That pattern is not code in any language that Reckoner parses. ${adviceFor(pattern)}`;
  },
};
