import { shellQuote } from '../../platform/text.ts';
import type { Check } from '../check.ts';
import { definitionOf, inFolder, readOnly, scriptsOf } from '../definition.ts';
import type { Folder } from '../folder.ts';
import { testForm } from './test-runners.ts';
import { workspaceMembers } from './workspaces.ts';

const CODE = String.raw`\.(?:[cm]?[jt]sx?|vue|svelte|astro)$`;
const READS = String.raw`\.(?:[cm]?[jt]sx?|vue|svelte|astro|jsonc?|ya?ml|lockb?|css)$|(?:^|/)\.\w+$`;
/** A root script that only starts those of the workspaces, which are checks of their own. */
const DELEGATES = /\b(?:turbo|nx|lerna|wireit)\b|\bpnpm\b.* (?:-r|--recursive|--filter|-F)\b|workspaces?\b| -ws\b/;
const TYPECHECK_SCRIPTS = ['typecheck', 'type-check', 'check-types', 'check:types', 'tsc'];
const LOCKS = { pnpm: /^pnpm-lock\.yaml$/, yarn: /^yarn\.lock$/, bun: /^bun\.lockb?$/ };

/** One package, and what it needs to know of the others. */
interface Package {
  readonly folder: Folder;
  readonly top: Folder;
  /** The root of workspaces that have checks of their own. */
  readonly delegating: boolean;
}

function packageManager(top: Folder): string {
  const declared = /^(?:npm|pnpm|yarn|bun)\b/.exec(
    top.json<{ packageManager: string }>('package.json').packageManager ?? '',
  );
  return declared?.[0] ?? Object.entries(LOCKS).find(([, lock]) => top.has(lock))?.[0] ?? 'npm';
}

/** A script's own text, so that a turn cannot change it, unless only its package manager can run it. */
function scriptCommand({ folder, top, delegating }: Package, name: string): string | undefined {
  const scripts = scriptsOf(folder);
  const text = scripts[name]?.trim();
  if (!text || text.includes('no test specified') || (delegating && DELEGATES.test(text))) return undefined;
  const managed = top.has(/^\.pnp\.cjs$/) || /\$\{?npm_/.test(text);
  const steps = [scripts[`pre${name}`], text].filter(Boolean).join(' && ');
  const command = managed ? `${packageManager(top)} run ${shellQuote(name)}` : readOnly(steps);
  const nested = definitionOf(command, folder) ?? '';
  return readOnly(nested) === nested || name === 'test' ? command : undefined;
}

function tsc(name: string, command: string): Check {
  const cache = /incremental|tsBuildInfo| -b\b| --build/.test(command)
    ? ''
    : ' --incremental --tsBuildInfoFile "$RECKONER_CACHE.tsbuildinfo"';
  return { name, kind: 'typecheck', command, flags: `--pretty false${cache}`, reads: READS };
}

interface TsConfig {
  readonly files: string[];
  readonly include: string[];
  readonly references: { readonly path?: string }[];
}

function typechecks(unit: Package): Check[] {
  const script = TYPECHECK_SCRIPTS.map((name) => scriptCommand(unit, name)).find(Boolean);
  if (script && /^tsc(?: [^;&|]*)?$/.test(script)) {
    return [tsc('tsc', /noEmit| -b\b| --build/.test(script) ? script : `${script} --noEmit`)];
  }
  if (script) return [{ name: 'typecheck', kind: 'typecheck', command: script, reads: READS }];
  if (!unit.folder.read('tsconfig.json') || !unit.folder.owns('tsc')) return [];
  const { files, include, references = [] } = unit.folder.json<TsConfig>('tsconfig.json');
  const listed = files || include ? [files ?? [], include ?? []].flat() : undefined;
  if (unit.delegating && !listed?.length) return [];
  if (listed?.length !== 0) return [tsc('tsc', 'tsc --noEmit')];
  // A file that only refers to other projects checks nothing by itself.
  const projects = [references].flat().flatMap((reference) => reference?.path ?? []);
  return projects.map((path) => tsc(`tsc ${path.replace(/^\.\//, '')}`, `tsc --noEmit -p ${shellQuote(path)}`));
}

const BIOME_REPORT = '--reporter=github --max-diagnostics=none';

/** The flags that make a plain Biome command of the user's print all its findings, in a form that can be compared. */
export function biomeFlags(command: string): string | undefined {
  const plain = /^(?:[\w ]+ )?(?:\S+\/)?biome (?:check|lint|ci)(?: [\w ./=-]*)?$/.test(command);
  return plain && !/ --(?:reporter|max-diagnostics|\s|$)/.test(command) ? BIOME_REPORT : undefined;
}

function linters(unit: Package): Check[] {
  const { folder } = unit;
  const checks: Check[] = [];
  const script = scriptCommand(unit, 'lint');
  const manifest = folder.json<{ eslintConfig: object; prettier: unknown }>('package.json');
  if (folder.has(/^biome\.jsonc?$/) && folder.owns('biome')) {
    checks.push({
      name: 'biome',
      kind: 'lint',
      command: 'biome check',
      flags: `${BIOME_REPORT} --no-errors-on-unmatched`,
      reads: READS,
      write: 'biome check --write --linter-enabled=false --no-errors-on-unmatched --files-ignore-unknown=true "$@"',
    });
  }
  const ownEslint = script && /^eslint(?: [^;&|]*)?$/.test(script) ? script : undefined;
  if ((ownEslint || manifest.eslintConfig || folder.has(/^(?:eslint\.config\.|\.eslintrc)/)) && folder.owns('eslint')) {
    const command = ownEslint ?? 'eslint .';
    const narrow = { command: 'eslint "$@"', takes: 'files', accepts: String.raw`\.[cm]?[jt]sx?$` } as const;
    checks.push({
      name: 'eslint',
      kind: 'lint',
      command,
      flags: '--format json --output-file "$RECKONER_REPORT"',
      narrow: /^eslint(?: \.)?$/.test(command) && folder.has(/^eslint\.config\./) ? narrow : undefined,
      reads: `${CODE}|${READS}`,
    });
  }
  if (script && checks.length === 0) checks.push({ name: 'lint', kind: 'lint', command: script });
  if ((manifest.prettier || folder.has(/^(?:\.prettierrc|prettier\.config\.)/)) && folder.owns('prettier')) {
    const list = 'prettier --list-different --ignore-unknown';
    checks.push({
      name: 'prettier',
      kind: 'format',
      command: `${list} .`,
      prints: 'files',
      narrow: { command: `${list} "$@"`, takes: 'files', accepts: '.' },
      write: 'prettier --write --ignore-unknown "$@"',
    });
  }
  return checks;
}

function tests(unit: Package): Check[] {
  const { folder } = unit;
  const configured = ['vitest', 'jest', 'mocha'].find(
    (runner) => folder.has(new RegExp(`^(?:${runner}\\.config\\.|\\.${runner}rc)`)) && folder.owns(runner),
  );
  const script = scriptCommand(unit, 'test') ?? (unit.delegating ? undefined : configured);
  return script ? [{ kind: 'test', ...testForm(script) }] : [];
}

function packageChecks(unit: Package): Check[] {
  return [...typechecks(unit), ...linters(unit), ...tests(unit)];
}

/** The checks of a package, and of its workspaces if it has any. */
export function nodeChecks(top: Folder): Check[] {
  const members = workspaceMembers(top).flatMap(({ folder, unrelated }) =>
    inFolder(packageChecks({ folder, top, delegating: false }), folder).map((check) => ({ ...check, unrelated })),
  );
  return [...inFolder(packageChecks({ folder: top, top, delegating: members.length > 0 }), top), ...members];
}
