import { parse as readToml } from 'smol-toml';
import { parse as readYaml } from 'yaml';

/** A project's own files may be half written at any time. The tool that reads them will say so, and Reckoner need not. */
function orNothing(parse: () => unknown): unknown {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

export const parseToml = (text: string): unknown => orNothing(() => readToml(text));

/** The search for repeated keys would compare each with every other. */
export const parseYaml = (text: string): unknown =>
  orNothing(() => readYaml(text, { merge: true, uniqueKeys: false, logLevel: 'error' }));

/** What lies under these keys of a parsed document, if anything does. */
export function valueAt(document: unknown, ...keys: string[]): unknown {
  return keys.reduce(
    (value, key) => (typeof value === 'object' && value ? Reflect.get(value, key) : undefined),
    document,
  );
}
