import { posix } from 'node:path';
import type { Folder } from '../../languages/folder.ts';
import { CHECKED_LANGUAGES } from '../../languages/registry.ts';
import type { Script, TaskRunner } from '../../languages/tool.ts';
import { parseYaml, valueAt } from '../../platform/documents.ts';
import { shellQuote } from '../../platform/text.ts';

const FILE = '.pre-commit-config.yaml';

/** The name of every hook's script. */
export const HOOK = 'hook';

export const listAt = (document: unknown, ...keys: string[]): unknown[] => [valueAt(document, ...keys) ?? []].flat();

/** The command behind a hook or an action. In its pattern, `%` stands for the arguments, and a word after it for their default. */
export function wrappedCommand(name: string, args: string): string | undefined {
  const tables = CHECKED_LANGUAGES.map(({ checking }) => checking.detection.wrapped ?? {});
  const pattern = tables.find((table) => Object.hasOwn(table, name))?.[name];
  return pattern?.replace(/%(\w*)/, (_all, fallback) => args || fallback);
}

/** The paths that all of these settings let through. `undefined` if JavaScript cannot read one of their patterns. */
function scopeOf(...settings: unknown[]): string | undefined {
  const patternAt = (each: unknown, key: string): string => {
    const text = String(valueAt(each, key) ?? '').trim();
    return text.startsWith('(?x)') ? text.slice('(?x)'.length).replace(/#.*|\s/g, '') : text;
  };
  const parts = settings.map((each) => {
    const [files, exclude] = [patternAt(each, 'files'), patternAt(each, 'exclude')];
    return `${files && `(?=.*?(?:${files}))`}${exclude && `(?!.*?(?:${exclude}))`}`;
  });
  try {
    return new RegExp(`^${parts.join('')}`).source;
  } catch {
    return undefined;
  }
}

function commandOf(hook: unknown): string | undefined {
  const args = listAt(hook, 'args')
    .map((word) => shellQuote(String(word)))
    .join(' ');
  const entry = valueAt(hook, 'entry');
  if (typeof entry !== 'string') return wrappedCommand(String(valueAt(hook, 'id')), args);
  // The folder stands in for the files that pre-commit would name.
  return `${entry} ${args}${valueAt(hook, 'pass_filenames') === false ? '' : ' .'}`;
}

function hooksOf(folder: Folder, only?: string): Script[] {
  const config = parseYaml(folder.readDeclared(FILE));
  const hooks = listAt(config, 'repos').flatMap((repository) => listAt(repository, 'hooks'));
  return hooks.flatMap((hook) => {
    const [id, text, scope] = [String(valueAt(hook, 'id')), commandOf(hook), scopeOf(config, hook)];
    const stages = listAt(hook, 'stages');
    const onCommit = stages.length === 0 || stages.some((stage) => /^(?:pre-)?(?:commit|push)$/.test(String(stage)));
    if (!text || !scope || (only ? id !== only : !onCommit)) return [];
    return {
      name: HOOK,
      text,
      folder,
      scope: scope === '^' ? undefined : scope,
      origin: `${posix.join(folder.directory, FILE)} ${id}`,
    };
  });
}

/** pre-commit would install tools and rewrite files, so the known ones among its hooks are run directly. */
export const preCommit: TaskRunner = {
  follow: ({ line, folder }) =>
    /^(?:pre[-_]commit|prek) run\b/.test(line) ? hooksOf(folder, /^\S+ run (\w\S*)/.exec(line)?.[1]) : undefined,
  list: (folder) => new Map(folder.names.includes(FILE) ? [['lint', 'pre-commit run']] : []),
};
