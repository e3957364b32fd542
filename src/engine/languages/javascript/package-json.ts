import { join } from 'node:path';
import { readText } from '../../platform/files.ts';
import { parseJson } from '../../platform/json.ts';

/** Its fields are not checked. */
interface PackageJson {
  readonly name?: unknown;
  readonly scripts?: Readonly<Record<string, unknown>>;
}

/** `undefined` if the folder has none that can be read. The checks report a broken one. */
export function readPackageJson(folder: string): PackageJson | undefined {
  try {
    return (parseJson(readText(join(folder, 'package.json')) ?? '') as PackageJson | null) ?? undefined;
  } catch {
    return undefined;
  }
}
