import { basename, isAbsolute } from 'node:path';
import { type Assignment, type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { programNamed } from '../programs/table.ts';
import { type Action, BY_NAME, type Call, DOWNLOAD, type Effect, FROM_FILE, UNKNOWN, type Where } from './effect.ts';
import { seenFrom } from './sight.ts';
import { asWords, type Expander, expandWord, joinParts } from './words.ts';

/** What the shell knows at one point of a script. A subshell gets a copy. */
interface Scope {
  cwd?: string;
  readonly variables: Map<string, string>;
}

/** Far above any real command line. Past one of these the command is unreadable, which raises a question. */
const MAX_LENGTH = 1024 * 1024;
const MAX_STEPS = 100_000;
const MAX_DEPTH = 300;

class TooComplex extends Error {}

/** What a bash command line would do. Every branch counts as taken, and nothing is run. */
export function effectsOf(source: string, cwd: string, variables: Readonly<Record<string, string>>): Effect[] {
  const walker = new Walker();
  try {
    walker.source(source, { cwd, variables: new Map(Object.entries(variables)) });
  } catch (error) {
    if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
    walker.unreadable(source, 'is too long or too deeply nested to judge');
  }
  return walker.effects;
}

const copy = ({ cwd, variables }: Scope): Scope => ({ cwd, variables: new Map(variables) });

/** Not normalised, since `..` after a link must be resolved on disk. */
function moved(cwd: string | undefined, target: string): string | undefined {
  if (target.includes(UNKNOWN) || target === '-') return undefined;
  return isAbsolute(target) ? target : cwd && `${cwd}/${target}`;
}

/** Each method returns what its node would print, so that pipes and substitutions can be followed. */
class Walker {
  readonly effects: Effect[] = [];
  private readonly functions = new Map<string, SyntaxNode>();
  private readonly downloads = new Set<string>();
  private steps = 0;
  private depth = 0;

  source(text: string, scope: Scope, input?: string): string {
    this.spend(text.length / 20);
    if (text.length > MAX_LENGTH) throw new TooComplex();
    return this.node(parse(text), scope, input, text);
  }

  unreadable(source: string, does: string): void {
    this.effects.push({ kind: 'risk', rule: 'unreadable', does, argv: [source] }, { kind: 'unknown', argv: [source] });
  }

  private spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS || this.depth > MAX_DEPTH) throw new TooComplex();
  }

  private node(node: SyntaxNode, scope: Scope, input?: string, source = 'a substitution'): string {
    if (node.type === 'Script' && node.errors?.[0])
      this.unreadable(source, `is not valid bash (${node.errors[0].message})`);
    this.depth++;
    this.spend(1);
    const output = this.visit(node, scope, input);
    this.depth--;
    return output;
  }

  private visit(node: SyntaxNode, scope: Scope, input?: string): string {
    switch (node.type) {
      case 'Command':
        return this.command(node, scope, input);
      case 'Pipeline':
        if (node.commands.length < 2) return this.children(node, scope, input);
        return node.commands.reduce((piped, each) => this.node(each, copy(scope), piped), input) ?? '';
      case 'Subshell':
        return this.node(node.body, copy(scope), input);
      case 'Redirected':
        return this.node(node.command, scope, this.redirect(node.redirects, scope, []) ?? input);
      case 'For':
      case 'Select': {
        const values = node.wordlist?.flatMap((word) => expandWord(word, this.expander(scope))) ?? [UNKNOWN];
        const outputs = values.map((value) => {
          scope.variables.set(node.name.value, value);
          return this.node(node.body, scope, input);
        });
        return outputs.join('\n');
      }
      case 'Function':
        this.functions.set(node.name.value, node.body);
        return '';
      default:
        return this.children(node, scope, input);
    }
  }

  private children(node: SyntaxNode, scope: Scope, input?: string): string {
    const outputs: string[] = [];
    forEachChild(node, (child) => void outputs.push(this.node(child, scope, input)));
    return outputs.filter(Boolean).join('\n');
  }

  private expander(scope: Scope): Expander {
    return {
      variable: (name) => (name === 'PWD' ? scope.cwd : scope.variables.get(name)),
      substitute: (script) => (script ? this.node(script, copy(scope)) : UNKNOWN),
      inspect: (node) => void this.children(node, copy(scope)),
    };
  }

  private command(node: Command, scope: Scope, input?: string): string {
    const expander = this.expander(scope);
    const words = [...(node.name ? [node.name] : []), ...node.args];
    const argv = words.flatMap((word) =>
      word.type === 'Word' ? expandWord(word, expander) : this.assign(word, scope),
    );
    const own = argv.length > 0 && node.prefix.length > 0 ? copy(scope) : scope;
    for (const each of node.prefix) if (each.type === 'Assignment') this.assign(each, own);
    const output = this.run(argv, own, this.redirect(node.redirects, scope, argv) ?? input);
    scope.cwd = own.cwd;
    if (output.includes(DOWNLOAD)) {
      for (const each of node.redirects)
        if (each.type === 'Redirect') this.downloads.add(basename(each.target?.value ?? ''));
    }
    return output;
  }

  /** All of an array is kept as the variable `NAME[@]`. */
  private assign({ name, value, append, index }: Assignment, scope: Scope): string {
    const expander = this.expander(scope);
    const words = (value.type === 'Word' ? [value] : value.elements).flatMap((word) => expandWord(word, expander));
    const text = words.join(' ');
    if (text.length > MAX_LENGTH) throw new TooComplex();
    const whole = !append && !index;
    scope.variables.set(name, whole && value.type === 'Word' ? text : UNKNOWN);
    scope.variables.set(`${name}[@]`, whole && words.length > 0 ? asWords(words) : UNKNOWN);
    return `${name}=${text}`;
  }

  /** Notes the files that are opened, and returns the new standard input, if there is one. */
  private redirect(redirects: readonly Redirection[], scope: Scope, argv: readonly string[]): string | undefined {
    const expander = this.expander(scope);
    let input: string | undefined;
    for (const each of redirects) {
      if (each.type === 'HereDoc') {
        input = each.body.parts ? joinParts(each.body.parts, expander) : each.body.text;
        continue;
      }
      const path = each.target ? expandWord(each.target, expander).join(' ') : '';
      if (each.type === 'HereString') input = path;
      else if (!(each.operator.endsWith('&') && /^(\d+-?|-)$/.test(path))) {
        const kind = /^<&?$/.test(each.operator) ? 'read' : /(>>|<>)$/.test(each.operator) ? 'write' : 'replace';
        this.effects.push({ kind, path, cwd: scope.cwd, argv: [...argv, each.operator, path] });
        if (kind === 'read') input = path.includes(DOWNLOAD) ? DOWNLOAD : FROM_FILE;
      }
    }
    return input;
  }

  private run(argv: readonly string[], scope: Scope, input?: string): string {
    const [program, ...args] = argv;
    if (program === undefined) return '';
    this.spend(1 + args.length / 20);
    const body = this.functions.get(program);
    if (body) {
      // While it runs it is not known, which ends a recursion.
      this.functions.delete(program);
      const output = this.node(body, withParameters(scope, argv), input);
      this.functions.set(program, body);
      return output;
    }
    if (this.changeScope(program, args, scope, input)) return '';

    const note = (action: Action): void => void this.effects.push({ ...action, argv, cwd: scope.cwd });
    const within = (chdir?: string): Scope =>
      chdir === undefined ? scope : { ...copy(scope), cwd: moved(scope.cwd, chdir) };
    let readsFile = false;
    const call: Call = {
      name: basename(program),
      args,
      input,
      cwd: scope.cwd,
      downloads: this.downloads,
      note,
      variable: (name) => scope.variables.get(name),
      touch(kind, ...paths) {
        readsFile ||= kind === 'read' && paths.some(Boolean);
        for (const path of paths) if (path) note({ kind, path });
      },
      risk: (rule, does) => note({ kind: 'risk', rule, does }),
      changes: () => note({ kind: 'changes' }),
      unknown: () => note({ kind: 'unknown' }),
      run: (inner, where) => this.seen(where, argv, () => this.run(inner, within(where?.chdir), input)),
      script: (source, parameters, where) =>
        this.seen(where, argv, () =>
          this.source(source, parameters ? withParameters(within(where?.chdir), parameters) : scope),
        ),
    };
    note({ kind: 'runs' });
    const output = programNamed(program)(call);
    if (typeof output === 'string') return output;
    const given = [input, ...args];
    const origin = [DOWNLOAD, BY_NAME, FROM_FILE].find((mark) => given.some((text) => text?.includes(mark)));
    return origin ?? (readsFile ? FROM_FILE : UNKNOWN);
  }

  /** Judges what the command `outer` runs, and keeps as much of that as can be relied on. */
  private seen(where: Where | undefined, outer: readonly string[], judge: () => string): string {
    const start = this.effects.length;
    const output = judge();
    const sight = where?.sight;
    if (!sight) return output;
    for (const effect of this.effects.splice(start)) this.effects.push(...seenFrom(effect, sight, outer));
    return output;
  }

  /** Whether it is one of the builtins that change what later commands mean. */
  private changeScope(program: string, args: readonly string[], scope: Scope, input?: string): boolean {
    const operands = args.filter((arg) => !/^-./.test(arg));
    if (program === 'unset' || program === 'read') for (const name of operands) scope.variables.delete(`${name}[@]`);
    if (program === 'cd' || program === 'pushd')
      scope.cwd = moved(scope.cwd, operands[0] ?? scope.variables.get('HOME') ?? UNKNOWN);
    else if (program === 'popd') scope.cwd = undefined;
    else if (program === 'unset') for (const name of operands) scope.variables.delete(name);
    else if (program === 'read')
      for (const name of operands) scope.variables.set(name, input?.split('\n')[0] || UNKNOWN);
    else if (program === 'mapfile' || program === 'readarray')
      scope.variables.set(`${operands.at(-1)}[@]`, asWords((input || UNKNOWN).split('\n')));
    else return false;
    return true;
  }
}

function withParameters(outer: Scope, parameters: readonly string[]): Scope {
  const scope = copy(outer);
  for (const [at, value] of parameters.entries()) scope.variables.set(String(at), value);
  for (const all of ['@', '*']) scope.variables.set(all, asWords(parameters.slice(1)));
  return scope;
}
