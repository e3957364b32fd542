import { basename, join } from 'node:path';
import { anyLanguage } from '../languages/registry.ts';
import { readText } from '../platform/files.ts';
import type { Workspace } from '../platform/workspace.ts';
import { SOURCE, TEST_FILE } from './paths.ts';
import { listFiles } from './select.ts';

const INTERPRETED = anyLanguage(({ source, loadsOnDemand }) => (loadsOnDemand ? source : undefined));
const SUPPORT = anyLanguage(({ tests }) => tests.support);
/** Files that are loaded for their place, or by the name of their folder. */
const IMPLIED = /(?:^|\/)(?:index|__\w+__|\.[^/]*|[^/]*config)\.[\w.]+$/;

/** The new scripts and modules whose name no other source has in it, so that a test is unlikely to have loaded them. */
export async function findOrphans(added: readonly string[], workspace: Workspace): Promise<string[]> {
  const isLoaded = (path: string): boolean => [TEST_FILE, SUPPORT, IMPLIED].some((pattern) => pattern.test(path));
  let orphans = added.filter((path) => INTERPRETED.test(path) && !isLoaded(path));
  for (const file of orphans.length > 0 ? await listFiles(workspace) : []) {
    if (!SOURCE.test(file) || orphans.length === 0) continue;
    const text = readText(join(workspace.project.root, file)) ?? '';
    orphans = orphans.filter((path) => path === file || !text.includes(basename(path).replace(/\..*/, '')));
  }
  return orphans;
}
