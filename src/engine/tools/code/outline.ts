import type { Reference } from '../../languages/references.ts';
import type { Definition } from './definitions.ts';

/** What the map knows of one file's content. Most maps open few of the two buffers, so they stay packed. */
export interface Outline {
  /** The names that it defines at the top, and those of their members, each list joined by spaces. */
  readonly names: string;
  readonly members: string;
  /** A line for each definition. */
  readonly rows: Buffer;
  /** JSON. Empty for a minified file, which is not parsed. */
  readonly references: Buffer;
}

export const MINIFIED: Outline = { names: '', members: '', rows: Buffer.alloc(0), references: Buffer.alloc(0) };

export async function pack(definitions: readonly Definition[], references: readonly Reference[]): Promise<Outline> {
  const { redact } = await import('../../platform/redact.ts');
  // A Go method stands at the top of its file, but is no name of the package.
  const isTop = ({ depth, signature }: Definition): boolean => depth === 0 && !signature.startsWith('func (');
  const names = (top: boolean): string =>
    [...new Set(definitions.filter((definition) => isTop(definition) === top).map(({ name }) => name))]
      .filter((name) => !/\s/.test(name))
      .join(' ');
  // Only a string, such as a default argument, can hold a secret.
  const safe = (signature: string): string => (/['"`]/.test(signature) ? redact(signature) : signature);
  const rows = definitions.map(({ line, depth, name, signature }) =>
    [line, depth, name.replace(/\s/g, ' '), safe(signature)].join('\t'),
  );
  return {
    names: names(true),
    members: names(false),
    rows: Buffer.from(rows.join('\n')),
    references: Buffer.from(JSON.stringify(references)),
  };
}

export function definitionsOf({ rows }: Outline): Definition[] {
  return (rows.length > 0 ? rows.toString().split('\n') : []).map((row) => {
    const [line, depth, name = '', signature = ''] = row.split('\t');
    return { line: Number(line), depth: Number(depth), name, signature };
  });
}

export function referencesIn({ references }: Outline): Reference[] {
  return JSON.parse(references.toString());
}
