/** A name that a line of code gives to something. */
export interface Declaration {
  readonly name: string;
  readonly line: string;
  /** A definition can be reached by its name alone. A member is a field, a key or a variant. */
  readonly kind: 'definition' | 'member' | 'local';
}

/** These use names, though they have the shape of a declaration. */
const STATEMENT =
  /^\s*(?:\/[/*]|\*|#(?!\s*define)|(?:return|else|new|throw|raise|await|yield|assert|if|elif|for|while|with|switch|case|catch|go|defer|import|from|use)\b)/;
const LOCAL_VARIABLE = /^\s+(?:const|let|var) /;
/** The first that matches a line counts. */
const DEFINITIONS = [
  /\b(?:function\*?|def|fn|fun|func(?: \([^)]*\))?) +(?:self\.)?([\w$]+)/,
  // A function whose type comes first, as in C, Java and C#. A macro may stand for the type.
  /^\s*(?:[A-Z]\w+\([^()]*\) +)?(?:[\w:<>,.?[\]]+[ *&]+){1,8}(?:\w+::)*(?!async\b)([\w$]+)\(/,
  /^(?:[A-Z]\w+\([^()]*\) +)?(?:\w+::)*(\w+)\(.*[^;]$|^[A-Z]\w+\([^()]*\) +(\w+)\(/,
  /^#\s*define +(\w+)|^(?:typedef .*[ *]|\} *)(\w+);|^macro_rules! +(\w+)/,
  /\b(?:class|struct|enum|trait|interface|record|module|mod|namespace|package|type) +(?:class )?([\w$]+)(?![\w$]| +\**\w+ *[;=[])/,
  /^\s*(?:(?:static|extern|public|private|protected|internal) +)(?:[\w<>,.?[\]]+[ *&]+){1,6}(\w+) *[;=[{]/,
  /\b(?:const|let|var|static) +(?:mut )?([\w$]+)/,
  /\b(?:exports|prototype|self|this)\.([\w$]+) *=[^=]/,
  /^\s*(?:(?:async|static|get|set|public|private|protected) )*([\w$]+)\(.*\{/,
  /^(?:\s*pub |\t(?=[A-Z]))?(\w+)(?: *[:=] |\s+[\w*[\].]+$)/,
];
const MEMBERS = [
  /^\s+(?:pub(?:\(\w+\))? |readonly |public |private )*([\w$]+)\??(?:: | = )/,
  /^\s+(?:[\w<>]+[ *]+){1,4}(\w+)(?:\[\w*\])?;/,
  /^\t(\w+) +[\w*[\].]+(?: +[`/].*)?$/,
];
/** It looks like an argument on a line of its own, so it counts only inside an enum. */
const VARIANT = /^\s+([A-Z]\w*)(?:\(.*\)| \{.*)?,?$/;
const PARAMETER = /(?<=[(,{] ?\$?)[A-Za-z_]\w*(?= ?[=:,)}])/g;

const firstName = (patterns: readonly RegExp[], line: string): string | undefined =>
  patterns.map((pattern) => pattern.exec(line)?.slice(1).find(Boolean)).find(Boolean);

/** `const min = Math.min(…)` is named after what it calls, so another name there is another behaviour. */
const isBorrowed = ({ name, line, kind }: Declaration): boolean => kind !== 'definition' && line.includes(`.${name}(`);

/** What a line declares. It is known by its shape, which is much the same from one language to the next. */
export function declarationsIn(text: string, isVariant: (name: string) => boolean): Declaration[] {
  return namedBy(text.trimEnd(), isVariant).filter((each) => !isBorrowed(each));
}

function namedBy(line: string, isVariant: (name: string) => boolean): Declaration[] {
  if (STATEMENT.test(line)) return [];
  const name = firstName(DEFINITIONS, line);
  if (name) {
    const parameters = /\b(?:function|def|fun) |=>/.test(line) ? (line.match(PARAMETER) ?? []) : [];
    return [
      { name, line, kind: LOCAL_VARIABLE.test(line) ? 'local' : 'definition' },
      ...parameters.map((parameter): Declaration => ({ name: parameter, line, kind: 'local' })),
    ];
  }
  const variant = VARIANT.exec(line)?.[1];
  const member = variant && isVariant(variant) ? variant : firstName(MEMBERS, line);
  return member ? [{ name: member, line, kind: 'member' }] : [];
}

/** The words in the bodies of a source's enums. */
export function variantsIn(source: string): Set<string> {
  const bodies = source.match(/^([ \t]*)(?:\w+ )*enum\b[^;]*?^\1\}/gm) ?? [];
  return new Set(bodies.flatMap((body) => body.match(/\w+/g) ?? []));
}
