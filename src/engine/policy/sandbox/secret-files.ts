import { foldersOf, namePattern } from '../../languages/registry.ts';
import { present } from '../../platform/confine/enclosure.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { PathRules } from '../places.ts';
import { list, locate, withSubdirectories } from '../shell/locate.ts';

/** The command waits for this look. A larger project gets no sandbox, since a secret might stay in sight. */
const MAX_DIRECTORIES = 20_000;

/** What looks like a secret in an installed package is none of the user's, and the package may need it. */
const INSTALLED = namePattern([...foldersOf('packages', 'caches'), 'site-packages']);

/**
 * The real paths that `read-secret` protects, or `undefined` if the project is too large. `sparesLogins` leaves out those
 * outside the project.
 */
export function findSecretFiles(workspace: Workspace, sparesLogins: boolean): string[] | undefined {
  const { root, mainRoot } = workspace.project;
  const places = new PathRules(workspace);
  const folders = withSubdirectories([...new Set([root, mainRoot])], MAX_DIRECTORIES, (name) => INSTALLED.test(name));
  if (folders.length >= MAX_DIRECTORIES) return undefined;
  const candidates = [
    ...folders.flatMap((folder) => list(folder).map(({ name }) => `${folder}/${name}`)),
    ...(sparesLogins ? [] : places.secrets.usualPlaces()).flatMap((glob) => locate(glob, '/', true)),
  ];
  // The first test needs no look at the disk.
  return present(candidates.filter((path) => !places.secrets.mayRead(path) && places.reading(path).length > 0));
}
