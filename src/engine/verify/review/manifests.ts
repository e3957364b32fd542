import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';

type Table = Record<string, unknown>;

const isTable = (value: unknown): value is Table => typeof value === 'object' && value !== null;

function valueAt(table: Table, key: string): unknown {
  return key.split('.').reduce<unknown>((value, name) => (isTable(value) ? value[name] : undefined), table);
}

function setAt(table: Table, key: string, value: unknown): void {
  const [name = '', ...rest] = key.split('.');
  if (rest.length > 0) {
    const inner = isTable(table[name]) ? table[name] : {};
    table[name] = inner;
    setAt(inner, rest.join('.'), value);
  } else if (value === undefined) delete table[name];
  else table[name] = value;
}

/**
 * The new manifest with the old values of `keys`, so that it keeps the dependencies and entry points which the new code
 * needs. `undefined` if those values are the same. A manifest that cannot be read is put back whole.
 */
export function withFormerKeys(
  path: string,
  before: string,
  after: string,
  keys: readonly string[],
): string | undefined {
  const isJson = path.endsWith('.json');
  const read = (text: string): Table => (isJson ? JSON.parse(text.trimStart() || '{}') : parse(text.trimStart()));
  try {
    const former = read(before);
    const manifest = read(after);
    const changed = keys.filter((key) => !isDeepStrictEqual(valueAt(former, key), valueAt(manifest, key)));
    if (changed.length === 0) return undefined;
    for (const key of changed) setAt(manifest, key, valueAt(former, key));
    return `${isJson ? JSON.stringify(manifest, null, /^[ \t]+/m.exec(after)?.[0]) : stringify(manifest).trimEnd()}\n`;
  } catch {
    return before;
  }
}
