import { posix } from 'node:path';
import { SOURCE } from './paths.ts';

/** A path as an import would write it: its folders, then its name without a source's extension. */
function segmentsOf(path: string): string[] {
  const bare = SOURCE.test(path) ? path.replace(/(?:\.d)?\.\w+$/, '') : path;
  return bare.split('/').filter((segment) => segment !== '' && segment !== '.');
}

export interface Namesake {
  readonly item: string;
  /** The folder from which the written path leads to it. */
  readonly root: string;
}

/** Finds files or folders by how their path ends, since a source root or the working folder may stand before it. */
export class Namesakes {
  private readonly byName = new Map<string, { readonly path: string; readonly item: string }[]>();

  add(path: string, item: string): void {
    const segments = segmentsOf(path);
    const name = segments.at(-1) ?? '';
    if (!this.byName.has(name)) this.byName.set(name, []);
    this.byName.get(name)?.push({ path: segments.join('/'), item });
  }

  /** What has exactly this path. */
  at(path: string): string[] {
    return this.endingIn(path).flatMap(({ item, root }) => (root === '' ? item : []));
  }

  /** A path that starts with a dot or a slash is tried from `folder` first. */
  find(written: string, folder: string): Namesake[] {
    const exact = /^[./]/.test(written) ? this.at(posix.join(folder, written)) : [];
    if (exact.length > 0) return exact.map((item) => ({ item, root: folder }));
    const ending = written.replace(/^(?:\.{0,2}(?:\/|$))+/, '');
    return ending ? this.endingIn(ending) : [];
  }

  private endingIn(written: string): Namesake[] {
    const segments = segmentsOf(written);
    const ending = segments.join('/');
    return (this.byName.get(segments.at(-1) ?? '') ?? []).flatMap(({ path, item }) =>
      `/${path}`.endsWith(`/${ending}`)
        ? { item, root: path.slice(0, Math.max(0, path.length - ending.length - 1)) }
        : [],
    );
  }
}
