import { basename, isAbsolute, relative } from 'node:path';
import { isWithin } from '../platform/real-path.ts';
import { clip, oneLine, startOf } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';
import { findUncovered, isRebuilt, statOf } from './coverage.ts';
import type { Situation } from './mode.ts';
import { isStream, type PathRules } from './places.ts';
import { type Objection, type RuleId, ruleOf } from './rules.ts';
import { type Access, type Effect, UNKNOWN } from './shell/effect.ts';
import { locate } from './shell/locate.ts';
import { effectsOf } from './shell/walk.ts';

interface Setting extends Situation {
  readonly workspace: Workspace;
  readonly places: PathRules;
  /** When the session began. A file written since then is taken to be the agent's own output. */
  readonly since: number;
}

type PathEffect = Effect & { readonly kind: Access };

/** The variables whose values a command is judged with. Any other is unknown, and is never shown. */
const KNOWN_VARIABLES = ['TMPDIR', 'USER', 'XDG_CONFIG_HOME', 'XDG_CACHE_HOME', 'XDG_DATA_HOME', 'RECKONER_HOME'];

/** Stands for an unknown directory while a name is judged. */
const SOMEWHERE = '/…';

const NEEDS_CONTEXT: readonly RuleId[] = ['destroy', 'run-download', 'unreadable'];

const shown = (text: string): string => text.replace(/\0\x01?/g, '…');

function finding(rule: RuleId, { argv }: Effect, sentence: (command: string) => string): Objection {
  const subject = shown(argv.join(' '));
  return { rule, subject, reason: sentence(`\`${clip(oneLine(startOf(subject, 1000)), 100)}\``) };
}

/** All that the rules have against a bash command line. */
export async function examineCommand(setting: Setting, command: string, cwd: string): Promise<Objection[]> {
  const { env, userHome, settings } = setting.workspace;
  const known = KNOWN_VARIABLES.flatMap((name) => (env[name] ? [[name, env[name]]] : []));
  const findings: Objection[] = [];
  const line = `cd ${cwd}; ${command}`;
  for (const effect of effectsOf(command, cwd, { ...Object.fromEntries(known), HOME: userHome })) {
    const found = [...(await guard(setting, effect)), ...(setting.mode === 'plan' ? plan(effect) : [])];
    const allowed = found.length > 0 && isListed(settings.guardrails.allow, effect);
    for (const each of found) {
      if (allowed && each.rule !== 'listed-ask' && ruleOf(each.rule).verdict === 'ask') continue;
      // `sh` or `rm -rf "$x"` alone says too little to be approved for a session.
      const vague = NEEDS_CONTEXT.includes(each.rule) || effect.argv.some((arg) => arg.includes(UNKNOWN));
      findings.push(vague && !/secret|settings/.test(each.rule) ? { ...each, subject: line } : each);
    }
  }
  return findings;
}

/** Whether the command is one of those listed: the same program, then the listed words in order, flags between or not. */
function isListed(list: readonly string[], { argv: [program = '', ...args] }: Effect): boolean {
  return list.some((entry) => {
    const [name = '', ...words] = entry.split(/\s+/);
    let from = 0;
    const follows = (word: string): boolean => {
      const at = args.indexOf(word, from);
      const skipped = args.slice(from, at);
      from = at + 1;
      return (
        at >= 0 &&
        (word.startsWith('-') || skipped.every((arg, index) => `${arg} ${skipped[index - 1]}`.match(/(^| )-/)))
      );
    };
    return basename(program) === basename(name) && words.every(follows);
  });
}

function plan(effect: Effect): Objection[] {
  const { kind } = effect;
  if (kind === 'unknown')
    return [finding('plan-unknown', effect, (it) => `Plan mode is on, and ${it} may change something`)];
  const writes =
    kind === 'changes' || ('path' in effect && kind !== 'read' && kind !== 'mention' && !isStream(effect.path));
  return writes ? [finding('plan-write', effect, (it) => `Plan mode is on, and ${it} changes something`)] : [];
}

async function guard(setting: Setting, effect: Effect): Promise<Objection[]> {
  const { places, workspace } = setting;
  if (effect.kind === 'risk') return [finding(effect.rule, effect, (it) => `${it} ${effect.does}`)];
  if (effect.kind === 'runs') {
    const lists = (['deny', 'ask'] as const).filter((list) => isListed(workspace.settings.guardrails[list], effect));
    return lists.map((list) => finding(`listed-${list}`, effect, (it) => `${it} is listed in guardrails.${list}`));
  }
  if (!('path' in effect) || isStream(effect.path)) return [];

  const paths = locate(shown(effect.path), effect.cwd ?? SOMEWHERE, effect.kind.startsWith('delete'));
  if (effect.kind === 'read') return paths.flatMap((path) => places.reading(path));
  // A word that merely looks like a secret's name, such as the filter `.data.key`, is no file.
  if (effect.kind === 'mention') return paths.flatMap((path) => (statOf(path) ? places.reading(path) : []));
  const follow = !effect.kind.startsWith('delete');
  // Making the settings' directory, or copying into it, is judged by the file that lands there.
  const findings = paths.flatMap((path) =>
    follow && /\/\.reckoner\/?$/.test(path) ? [] : places.writing(path, follow),
  );
  const loss = effect.kind === 'write' ? undefined : await lossFrom(setting, effect, paths);
  return loss
    ? [...findings, finding('destroy', effect, (it) => `${it} ${follow ? 'overwrites' : 'deletes'} ${loss}`)]
    : findings;
}

/** What a deletion or an overwrite would take that undo cannot bring back, if anything. */
async function lossFrom(
  { places, workspace, undoable, since }: Setting,
  effect: PathEffect,
  matches: string[],
): Promise<string | undefined> {
  const { kind, cwd } = effect;
  // An unknown part may be empty, so all of the directory before it is at stake.
  const word = effect.path.replace(/\/[^/\0]*\0.*$/s, kind === 'delete-tree' ? '/**' : '/…');
  if (word.includes(UNKNOWN) || (!cwd && !isAbsolute(word))) {
    const away = cwd && !isWithin(places.real(cwd), places.root) && !places.isTemporary(places.real(cwd));
    const sweeping = kind === 'delete-tree' || (kind === 'delete' && away);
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
  if (kind === 'replace')
    return findUncovered(
      workspace,
      inside.filter((path) => (statOf(path)?.mtimeMs ?? 0) < since),
    );
  const kept = undoable ? undefined : inside.find((path) => !isRebuilt(relative(places.root, path)) && statOf(path));
  return kept ? `${places.name(kept)}, and this project has no checkpoints` : findUncovered(workspace, inside);
}
