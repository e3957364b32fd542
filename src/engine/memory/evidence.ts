import { createHash } from 'node:crypto';
import { formatHunk, type Hunk } from '../platform/diff.ts';
import { redact } from '../platform/redact.ts';
import { hasSecretName } from '../platform/secret-names.ts';
import { clip, oneLine, startOf } from '../platform/text.ts';

interface Failed {
  readonly kind: string;
  readonly file?: string;
  readonly code?: string;
  readonly message: string;
}

const MAX_DIFF = 1200;
/** A lesson may be committed and shared, so it also leaves out these, which an agent may read. */
const SECRET_FILE =
  /(?:^|\/)(?:\.env(?!\.example|\.sample)[^/]*|\.npmrc|\.netrc|(?:secret|credential)s?\.(?:json|ya?ml|toml|ini|env)|[^/]*\.(?:pem|key))$/i;

export const mayQuote = (path: string): boolean => !hasSecretName(path) && !SECRET_FILE.test(path);

/**
 * The same for the same mistake in any file and on any line. Quoted names count for a type error, where they are the
 * mistake. A lint rule says it all whatever it quotes.
 */
export function fingerprintOf({ kind, file, code, message }: Failed): string {
  let stem = (file ? message.replaceAll(file, '') : message).slice(0, 500);
  if (kind === 'lint' && code) stem = stem.replace(/(['"`]).*?\1/g, '');
  stem = oneLine(stem.replace(/[\w.@-]*\/[\w.@/-]+\.\w+|\b0x[\da-f]+|\b\d+(?:\.\d+)?/gi, '#'));
  const digest = createHash('sha256').update(`${code}\n${stem}`).digest('hex').slice(0, 12);
  return [kind, /^[\w@/-]{1,40}$/.test(code ?? '') && redact(code ?? '') === code ? code : '', digest].join('|');
}

/** As much of a change as a lesson can carry: whole hunks, in the order given. */
export function smallDiff(given: readonly { readonly path: string; readonly hunk: Hunk }[]): {
  text: string;
  files: string[];
} {
  const hunks = given.filter(({ path }) => mayQuote(path));
  const files: string[] = [];
  let text = '';
  for (const { path, hunk } of hunks.slice(0, 20)) {
    const header = path === files.at(-1) ? '' : `--- a/${path}\n+++ b/${path}\n`;
    const piece = header + redact(startOf(formatHunk(hunk), 20 * MAX_DIFF));
    if (text && text.length + piece.length > MAX_DIFF) continue;
    text += piece;
    if (header) files.push(path);
  }
  return { text: clip(text.trimEnd(), MAX_DIFF), files };
}
