import { basename, isAbsolute, join, relative } from 'node:path';
import { statOf } from '../platform/files.ts';
import { locateProject } from '../platform/project.ts';
import { isWithin } from '../platform/real-path.ts';
import { clip, oneLine, startOf } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';
import { isApprovedCheck } from './approved-checks.ts';
import { findUncovered, isRebuilt, keepBeforeWrite } from './coverage.ts';
import type { Situation } from './mode.ts';
import { type Outline, outlineOf } from './outline.ts';
import { isStream, type PathRules } from './places.ts';
import { type Objection, type RuleId, ruleOf } from './rules.ts';
import { searchedSecrets } from './searched-secrets.ts';
import {
  type Effect,
  FROM_FILE,
  isWrite,
  type PathEffect,
  type Search,
  shown,
  sweptBy,
  UNKNOWN,
} from './shell/effect.ts';
import { locate } from './shell/locate.ts';
import { startsLike } from './shell/match.ts';
import { writesOfMovedFiles } from './shell/moves.ts';
import { effectsOf } from './shell/walk.ts';

interface Setting extends Situation {
  readonly workspace: Workspace;
  readonly places: PathRules;
  /** When the session began. A file written since then is taken to be the agent's own output. */
  readonly since: number;
}

/** The variables whose values a command is judged with. Any other is unknown, and is never shown. */
const KNOWN_VARIABLES = ['TMPDIR', 'USER', 'XDG_CONFIG_HOME', 'XDG_CACHE_HOME', 'XDG_DATA_HOME', 'RECKONER_HOME'];

/** Stands for an unknown directory while a name is judged. */
const SOMEWHERE = '/…';

/** Of the directories that one search is given. */
const MAX_SEARCHED = 20;

const EVERY_LINE: Search = { patterns: [''], only: [], except: [] };

/** These lose no byte of the files that they are given. */
const KEEPS_BYTES = /^(git mv|mv|chmod|chown|chgrp|touch|gzip|gunzip|bzip2|xz|zstd)( |$)/;

/** These write the database that they are given, if their statements say so. */
const DATABASE_SHELL = /^(sqlite3|duckdb)$/;

const NEEDS_CONTEXT: readonly RuleId[] = ['destroy', 'infrastructure', 'other-clone', 'run-download', 'unreadable'];

function finding(rule: RuleId, { argv }: Effect, sentence: (command: string) => string): Objection {
  const subject = shown(argv.join(' '));
  return { rule, subject, reason: sentence(`\`${clip(oneLine(startOf(subject, 1000)), 100)}\``) };
}

function effectsIn({ env, userHome }: Workspace, command: string, cwd: string): Effect[] {
  const known = KNOWN_VARIABLES.flatMap((name) => (env[name] ? [[name, env[name]]] : []));
  return effectsOf(command, cwd, { ...Object.fromEntries(known), HOME: userHome });
}

export const outlineCommand = (workspace: Workspace, places: PathRules, command: string, cwd: string): Outline =>
  outlineOf(effectsIn(workspace, command, cwd), places);

/** All that the rules have against a bash command line. */
export async function examineCommand(setting: Setting, command: string, cwd: string): Promise<Objection[]> {
  const { settings } = setting.workspace;
  const findings: Objection[] = [];
  const line = `cd ${cwd}; ${command}`;
  const effects = effectsIn(setting.workspace, command, cwd);
  const planning = setting.mode === 'plan';
  const checks = planning && effects.some(isInDoubt) ? checksOf(setting) : [];
  for (const effect of [...effects, ...writesOfMovedFiles(effects)]) {
    if (isInDoubt(effect) && isApprovedCheck(effect.argv, checks)) continue;
    const found = [...(await guard(setting, effect)), ...(planning ? plan(effect) : [])];
    const allowed = found.length > 0 && isListed(settings.guardrails.allow, effect);
    for (const each of found) {
      if (allowed && each.rule !== 'listed-ask' && ruleOf(each.rule).verdict !== 'deny') continue;
      // `sh` or `rm -rf "$x"` alone says too little to be approved for a session.
      const vague = NEEDS_CONTEXT.includes(each.rule) || effect.argv.some((arg) => arg.includes(UNKNOWN));
      findings.push(vague && !/secret|settings/.test(each.rule) ? { ...each, subject: line } : each);
    }
  }
  return findings;
}

const isListed = (list: readonly string[], { argv }: Effect): boolean => list.some((entry) => startsLike(entry, argv));

/** A linter is confined even if it is approved: its settings may have it fix files, which a check's flags prevent. */
const isInDoubt = ({ kind }: Effect): boolean => kind === 'unknown' || kind === 'prepares';

/** What the approved checks run that might write. */
function checksOf({ approvedChecks, workspace }: Setting): Effect[] {
  return (approvedChecks?.() ?? [])
    .flatMap((check) => effectsIn(workspace, check, workspace.project.root))
    .filter(isInDoubt);
}

function plan(effect: Effect): Objection[] {
  const { kind } = effect;
  if (kind === 'unknown')
    return [finding('plan-unknown', effect, (it) => `Plan mode is on, and ${it} may change something`)];
  if (kind === 'guess' || kind === 'tool-read' || kind === 'prepares')
    return [finding('plan-guess', effect, (it) => `Plan mode is on, and ${it} should only read`)];
  const writes = kind === 'changes' || (isWrite(effect) && !isStream(effect.path));
  return writes ? [finding('plan-write', effect, (it) => `Plan mode is on, and ${it} changes something`)] : [];
}

/** The paths that a word names, or none if they are not known. */
function placesOf(word: string, cwd?: string): string[] {
  return word.includes(UNKNOWN) || !(cwd || isAbsolute(word)) ? [] : locate(word, cwd ?? '/');
}

/** A clone or worktree that was made since the session began is taken to be the agent's own. */
function isOtherClone({ places, since, workspace }: Setting, path: string): boolean {
  if (isWithin(path, places.root) || path === workspace.project.gitDir || places.isTemporary(path)) return false;
  const marker = statOf(path)?.isDirectory() ? statOf(join(locateProject(path).root, '.git')) : undefined;
  return (marker?.birthtimeMs ?? 0) < since;
}

const ENV_EXAMPLE = /^(?=.*env).*(example|sample|template|tmpl|tpl|dist|defaults?)/i;

/** As in `cp .env.example .env` and `cat .env.example > .env`. */
function copiesExample({ argv: [program = '', ...args], kind, path, cwd }: PathEffect): boolean {
  const known = cwd !== undefined && !path.includes(UNKNOWN);
  const copies = /^(cp|cat|install|sed)$/.test(basename(program)) && !kind.startsWith('delete');
  return known && copies && args.some((arg) => ENV_EXAMPLE.test(basename(arg)));
}

async function guard(setting: Setting, effect: Effect): Promise<Objection[]> {
  const { places, workspace } = setting;
  if (effect.kind === 'risk') return [finding(effect.rule, effect, (it) => `${it} ${effect.does}`)];
  if (effect.kind === 'runs') {
    const lists = (['deny', 'ask'] as const).filter((list) => isListed(workspace.settings.guardrails[list], effect));
    return lists.map((list) => finding(`listed-${list}`, effect, (it) => `${it} is listed in guardrails.${list}`));
  }
  if (effect.kind === 'repository') {
    return placesOf(effect.directory, effect.cwd)
      .map((path) => places.real(path))
      .filter((path) => isOtherClone(setting, path))
      .map((path) => finding('other-clone', effect, (it) => `${it} changes ${places.name(path)}, outside the project`));
  }
  const searching = (word: string, search: Search): Objection[] =>
    placesOf(word, effect.cwd)
      .slice(0, MAX_SEARCHED)
      .flatMap((directory) => searchedSecrets(places, directory, search))
      .flatMap((path) => places.reading(path));
  if (effect.kind === 'search') return searching(effect.directory, effect.search);
  const swept = effect.kind === 'read' && sweptBy(effect.path);
  if (swept) return searching(swept, EVERY_LINE);
  if (!('path' in effect) || isStream(effect.path)) return [];

  const paths = locate(shown(effect.path), effect.cwd ?? SOMEWHERE, effect.kind.startsWith('delete'));
  if (effect.kind === 'read') return paths.flatMap((path) => places.reading(path));
  // A word that merely looks like a secret's name, such as the filter `.data.key`, is no file.
  if (effect.kind === 'mention') {
    if (DATABASE_SHELL.test(effect.argv[0] ?? '')) await keepWritten(setting, paths);
    return paths.flatMap((path) => (statOf(path) ? places.reading(path) : []));
  }
  const follow = !effect.kind.startsWith('delete');
  // Making the settings' directory, or copying into it, is judged by the file that lands there.
  const findings = paths.flatMap((path) =>
    (follow && /\/\.reckoner\/?$/.test(path)) || (copiesExample(effect) && places.isNewEnvFile(path))
      ? []
      : places.writing(path, follow),
  );
  if (effect.kind === 'write' && KEEPS_BYTES.test(effect.argv.join(' '))) return findings;
  const loss = await (effect.kind === 'write' ? keepWritten(setting, paths) : lossFrom(setting, effect, paths));
  const does = effect.kind === 'write' ? 'changes' : follow ? 'overwrites' : 'deletes';
  return loss ? [...findings, finding('destroy', effect, (it) => `${it} ${does} ${loss}`)] : findings;
}

function keepWritten(setting: Setting, paths: readonly string[]): Promise<string | undefined> {
  const real = paths.map((path) => setting.places.real(path));
  return keepBeforeWrite(setting.workspace, setting, real);
}

/** What a deletion or an overwrite would take that undo cannot bring back, if anything. */
async function lossFrom(setting: Setting, effect: PathEffect, matches: string[]): Promise<string | undefined> {
  const { places, workspace, undoable, covers, coversWrite, since } = setting;
  const { kind, cwd } = effect;
  // An unknown part may be empty, so all of the directory before it is at stake.
  const word = effect.path.replace(/\/[^/\0]*\0.*$/s, kind === 'delete-tree' ? '/**' : '/…');
  if (word.includes(UNKNOWN) || (!cwd && !isAbsolute(word))) {
    const away = cwd && !isWithin(places.real(cwd), places.root) && !places.isTemporary(places.real(cwd));
    const sweeping = kind === 'delete-tree' || (kind === 'delete' && (away || word.startsWith(FROM_FILE)));
    return sweeping && !(isRebuilt(word) && !word.includes(UNKNOWN))
      ? 'a path that is not known until it runs'
      : undefined;
  }
  const everything = kind === 'delete-tree' ? /(^|\/)(\.?\*+|\.\[.*\]\*)\/?$/ : /(^|\/)\*\*$/;
  const targets =
    everything.test(word) || word !== effect.path ? locate(word.replace(everything, '$1.'), cwd ?? '/') : matches;

  const inside: string[] = [];
  for (const path of targets.map((each) => places.real(each, kind === 'replace'))) {
    const stats = statOf(path);
    if (kind === 'replace' && /^\/dev\/(?!shm\/|tcp\/|udp\/)/.test(path) && !isStream(path))
      return `the device ${path}`;
    if (kind === 'replace' && !(stats?.isFile() && stats.size > 0)) continue;
    if (kind === 'replace' && /\/\.git\/(?!hooks\/|info\/|\w+MSG$)/.test(path))
      return `${places.name(path)}, which is git's own data`;
    if (path === places.root) return 'the whole project';
    if (isWithin(path, places.root)) inside.push(path);
    else if (word.startsWith('..') || !places.isTemporary(path))
      return `${places.name(path)}, which is outside the project`;
  }
  if (kind === 'replace' && undoable && coversWrite) return keepBeforeWrite(workspace, setting, inside);
  if (kind === 'replace')
    return findUncovered(
      workspace,
      inside.filter((path) => (statOf(path)?.mtimeMs ?? 0) < since),
    );
  const kept = undoable ? undefined : inside.find((path) => !isRebuilt(relative(places.root, path)) && statOf(path));
  if (kept) return `${places.name(kept)}, and this project has no checkpoints`;
  if (!covers || !undoable) return findUncovered(workspace, inside);
  const present = inside.filter((path) => statOf(path) && !/\/\.git\/.*\.lock$/.test(path));
  if (present.length === 0 || (await covers(present))) return undefined;
  return (await findUncovered(workspace, present)) ?? 'files that undo cannot bring back';
}
