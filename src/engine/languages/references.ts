/**
 * A module that a file uses, then the names that it takes from there. The module is written with slashes in every
 * language: relative to the file's folder if it starts with a dot, and `.` for the file's own package.
 */
export type Reference = readonly [module: string, ...names: string[]];

export const allMatches = (text: string, pattern: RegExp): string[][] => [...text.matchAll(pattern)];
/** Without a pattern, the identifiers. */
export const distinctMatches = (text: string, pattern = /[\p{L}_$][\p{L}\d_$]*/gu): string[] => [
  ...new Set(text.match(pattern)),
];

/** Code in the style of C, without its comments and strings. */
export function withoutProse(source: string): string {
  return source.replace(/\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"(?:[^"\\\n]|\\.)*"?/g, ' ');
}
