import { GRAMMARS, grammarOf, languageOf } from '../../languages/grammars.ts';
import type { Entry } from '../entry.ts';
import { stanceOf } from './stance.ts';

/**
 * When a preference can come up. Most can at any time, and one that comes too late does harm, so a scope needs plain
 * wording. One about a command has none: by the time that the agent asks to run it, telling it costs a request.
 */
export type PreferenceScope =
  /** It only forbids these names in code, as in "Never call console.log, use the logger". */
  | { readonly code: readonly string[] }
  /** It is about one language's files, as in "In Python, always add type hints". */
  | { readonly language: string };

const FORBIDDEN_CODE =
  /^(?:us(?:e|ing) |call(?:ing)? |writ(?:e|ing) to )?`?([\w$]+(?:\.[\w$]+)+|[\w$]+(?=\()|(?<=call |calling )\.\w+)(?:\(\))?`?(?: directly| here| anywhere| in (?:this|our|the) \w+| in \w+ code| (?:in|or) \S+[./]\S*)*$/i;
const DATA_FILE = /\.(?:md|json|ya?ml|toml|ini|cfg|lock|sql|txt|env|sh|html|css|com|org|net|io|dev)$/;
/** What may stand beside a ban without asking for anything more: an interjection, a reason, or what to use instead. */
const ASIDE =
  /^(?:no|please|also|from now on|going forward|we|(?:it|they|that|because|since) .*|(?:please |always |just )?(?:use|prefer) (?:the |our )?\S+(?: instead)?|\w+ (?:to )?\S+[[(]\S+)?$/i;
const REASON_FIRST = /^(?:(?![.!] ).)*, so /;
const LANGUAGE =
  /^(?:In|For) ([\w#+]+)\b(?: code| files)?,|\b([A-Z][\w#+]+) (?:only$|\d+\.\d+)|\bin (?:our |the )?([A-Z][\w#+]+) (?:code|files)\b/gm;

const known = new WeakMap<Entry, PreferenceScope | undefined>();

export function scopeOf(entry: Entry): PreferenceScope | undefined {
  if (entry.category !== 'preferences' || entry.pinned || entry.files.length > 0) return undefined;
  if (!known.has(entry)) known.set(entry, codeScopeOf(entry.summary) ?? languageScopeOf(entry));
  return known.get(entry);
}

function codeScopeOf(text: string): PreferenceScope | undefined {
  const { wanted, unwanted } = stanceOf(text.replace(REASON_FIRST, ''));
  const code = unwanted.flatMap((phrase) => FORBIDDEN_CODE.exec(phrase)?.[1] ?? []);
  const isFile = (name: string): boolean => name.includes('.') && (DATA_FILE.test(name) || Boolean(grammarOf(name)));
  const onlyForbids = code.length === unwanted.length && wanted.every((phrase) => ASIDE.test(phrase.trim()));
  return code.length > 0 && onlyForbids && !code.some(isFile) ? { code } : undefined;
}

/** Several sentences may be about several things, unless a heading limits them all. */
function languageScopeOf({ summary, tags }: Entry): PreferenceScope | undefined {
  const text = [...tags, /[.!] \S/.test(summary) ? '' : summary].join('\n');
  const words = [...text.matchAll(LANGUAGE)].map((match) => match.slice(1).join('').toLowerCase());
  const [language, ...others] = new Set(words.flatMap((word) => (GRAMMARS.has(word) ? languageOf(word) : [])));
  return language && others.length === 0 ? { language } : undefined;
}
