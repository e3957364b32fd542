import { type Command, type PipelineNode, parse, type Statement } from 'unbash';
import type { Word } from '../../languages/tool.ts';

/** One plain command, which may be only assignments. An assignment's value is `NAME=value`. */
export interface Plain {
  readonly assignments: readonly Word[];
  readonly words: readonly Word[];
}

/** One link of a chain of commands. */
export interface Link {
  readonly text: string;
  readonly plain?: Plain;
  /** Its failure is swallowed, as by `|| true`. */
  readonly mayFail?: boolean;
}

/** What only restyles or saves the output that is piped into it. */
const FILTER = /^(?:tee|cat|tap-\w+|tspec|faucet|tparse|go-junit-report|cs2pr)$/;
const CHILDREN = 'commands command body clause then else elif items prefix suffix value parts script'.split(' ');

function plainOf({ name, prefix, args }: Command): Plain {
  const wordOf = (each: Command['args'][number]): Word =>
    each.type === 'Word'
      ? { text: each.text, value: each.value }
      : { text: each.text, value: `${each.name}=${each.value.type === 'Word' ? each.value.value : '$'}` };
  return {
    assignments: prefix.flatMap((each) => (each.type === 'Assignment' ? wordOf(each) : [])),
    words: [...(name ? [name] : []), ...args].map(wordOf),
  };
}

function linkOf(node: PipelineNode, source: string): Link {
  const text = source.slice(node.pos, node.end);
  if (node.type === 'Command') {
    const redirected = node.redirects.some(
      (each) => !/^[\d&]?>\s*(?:&\d|\/dev\/null)$/.test(source.slice(each.pos, each.end)),
    );
    return redirected ? { text } : { text, plain: plainOf(node) };
  }
  if (node.type !== 'Pipeline' || node.prefixes.some(({ type }) => type === 'Negation')) return { text };
  const [first, ...rest] = node.commands;
  const filtered = rest.every((each) => each.type === 'Command' && FILTER.test(each.name?.value ?? ''));
  return first && filtered ? linkOf(first, source) : { text };
}

function linksOf({ command }: Statement, source: string): Link[] {
  if (command.type !== 'AndOr') return [linkOf(command, source)];
  const links = command.commands.map((each) => linkOf(each, source));
  const alternative = command.operators.indexOf('||');
  if (alternative < 0) return links;
  const fallback = alternative === links.length - 2 ? (links.at(-1)?.text ?? '') : '';
  if (/^exit\b(?! 0)|^[({].*exit [1-9]/.test(fallback)) return links.slice(0, -1);
  if (/^(?:true|:|exit 0|echo\b.*)$/.test(fallback))
    return links.slice(0, -1).map((link) => ({ ...link, mayFail: true }));
  return [{ text: source.slice(command.pos, command.end) }];
}

/** The links of a script, in order. `undefined` if they cannot run apart, or no shell could read it. */
export function splitScript(source: string): Link[] | undefined {
  const { commands, errors } = parse(source);
  const entangled = commands.some(({ background, command }) => background || command.type === 'Function');
  return errors?.length || entangled || /\$[?!]/.test(source)
    ? undefined
    : commands.flatMap((each) => linksOf(each, source));
}

/** Every plain command in a script, however deep in loops, conditions and substitutions. */
export function commandsIn(source: string): Plain[] {
  const walk = (node: unknown): Command[] => {
    if (Array.isArray(node)) return node.flatMap(walk);
    if (typeof node !== 'object' || !node) return [];
    const inner = CHILDREN.flatMap((key) => walk(Reflect.get(node, key)));
    return Reflect.get(node, 'type') === 'Command' ? [node as Command, ...inner] : inner;
  };
  return walk(parse(source)).map(plainOf);
}
