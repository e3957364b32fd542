import { basename } from 'node:path';
import { MANIFEST } from '../../verify/paths.ts';
import type { Edit } from '../edits.ts';
import { isInTests } from '../fixes.ts';

/** A kind of code that a preference can be about, with how people name it and how it shows in an edit. */
export interface Construct {
  readonly wording: RegExp;
  isIn(edit: Edit, file: string): boolean;
  /** A command that is about to bring it in. */
  readonly command?: RegExp;
}

const writes =
  (pattern: RegExp) =>
  ({ text }: Edit): boolean =>
    pattern.test(text);

// These err on the side of a match, since a preference that never arrives does more harm than a needless one.
const ERROR_TEXT =
  /(?:err|exit|fail|fatal|abort|bail|anyhow|die|panic|raise|throw|reject|except|assert|msg|message)[^'"`]{0,80}['"`]\W?\w/i;
const REGEX =
  /reg(?:ex|comp)|\bre\.\w+\(|pattern|preg_|\.(?:matches|replaceAll)\(|(?:^|[=(,:~!&|?[]|return)\s*\/[^/*\s].*\//im;
/** In Python, the standard library's look the same. */
const FOREIGN_IMPORT = /^(?:\w+ )?"[\w-]+\.\w+\/|(?:from |require\()['"](?!\.|node:)|^(?:import|from) [a-z][^'"\n]*$/m;
const PRIVATE = /\b(?:def|class|function) _(?!_)|^(?:func (?:\([^)]*\) )?|type )[a-z]|^(?:private|fn) /;

const defines = ({ definitions }: Edit, file: string): boolean => definitions.length > 0 && !isInTests({ path: file });

/** Of several that fit, the first is meant. */
export const CONSTRUCTS = {
  dependencies: {
    wording:
      /\b(?:zero|no|new|add(?:ing)?|pull(?:ing)? in|external|third[- ]party|extra)(?: an?y?)?(?: new| more| runtime| npm)? (?:dep(?:endenc(?:y|ies)|s)?|librar(?:y|ies)|libs?|crates?|gems?)\b|\bdependency[- ]free/i,
    isIn: ({ text }, file) =>
      MANIFEST.test(basename(file)) || /requirements.*\.txt$/.test(file) || FOREIGN_IMPORT.test(text),
    command:
      /\b(?:npm|pnpm|yarn|bun|pip3?|uv|poetry|pdm|cargo|go|gem|bundle|composer|dotnet) (?:i|install|add|get|require)(?: -[-\w]+)*(?<! -[re]) [\w@"']/,
  },
  'new files': {
    wording: /\bnew (?:\w+ )?(?:files?|modules?)\b/i,
    isIn: ({ isNewFile }) => isNewFile,
  },
  'doc comments': {
    wording: /\b(?:docstrings?|doc ?comments?|doctests?|(?:js|ts|go|java|rust)doc)\b/i,
    isIn: (edit, file) => defines(edit, file) || (edit.comments.length > 0 && !isInTests({ path: file })),
  },
  comments: {
    wording: /(?<!review |PR )\bcomments\b/i,
    isIn: ({ comments, text }) => comments.length > 0 || /\s(?:\/\/|#) /.test(text),
  },
  'error messages': {
    wording: /\b(?:error|exception|panic) (?:strings?|messages?|texts?)\b/i,
    isIn: writes(ERROR_TEXT),
  },
  imports: {
    wording: /\bimports\b/i,
    isIn: writes(
      /^(?:import|from \S+ import|use|using|require|#include)\b|\b(?:require|import)\(|^(?:\w+ )?"[\w./-]+"$/m,
    ),
  },
  tests: {
    wording: /\btests\b(?!.*\b(?:pass|cover|green))|\btest (?:names?|titles?|cases?|files?|helpers?)\b/i,
    isIn: ({ text }, file) => text !== '' && (isInTests({ path: file }) || /#\[test]|@Test\b/.test(text)),
  },
  'regular expressions': {
    wording: /\b(?:regexp?(?:e?s)?|regular expressions?)\b/i,
    isIn: writes(REGEX),
  },
  'public names': {
    wording:
      /\b(?:public|exported) (?:\w+ )?(?:func(?:tion)?s?|methods?|APIs?|class(?:es)?|types?|names?|symbols?|identifiers?)\b/i,
    isIn: (edit, file) => defines(edit, file) && edit.definitions.some((line) => !PRIVATE.test(line)),
  },
  definitions: {
    wording: /\b(?:func(?:tion)?s?|methods?|class(?:es)?|helpers?|util(?:s|ity|ities)?)\b(?! calls?)/i,
    isIn: defines,
  },
} as const satisfies Record<string, Construct>;

export type ConstructName = keyof typeof CONSTRUCTS;

/** The construct that some words name. It must begin in the first `within` characters. */
export function constructIn(words: string, within = words.length): ConstructName | undefined {
  const names = Object.keys(CONSTRUCTS) as ConstructName[];
  return names.find((name) => (CONSTRUCTS[name].wording.exec(words)?.index ?? within) < within);
}
