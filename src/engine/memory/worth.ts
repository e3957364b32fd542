import { conventionOf, type Entry } from './entry.ts';
import { isParseError } from './slips.ts';
import { isIdentifier, termsOf } from './terms.ts';
import { isEveryday } from './vocabulary.ts';

/**
 * Asked for advice, a model seldom says that it has none. It says "Double-check your conditions".
 * This judges a line by its wording: whether it says anything of this project, and whether another line said it before.
 */

/** The words of advice that would fit any program. */
const TRUISMS = `accidentally actual against ahead argument assume assumption attention avoid behavior behaviour boolean
  boundary branch careful carefully caught close closely compare complete condition confirm consider cover detail double
  early edge empty ensure entire exact exactly finish forget full grep happen intended leftover lint linter local logic
  mean merge mind mistake pay properly reference regression remember reread review search signature spelling step submit
  suite syntax thorough thoroughly twice typo unchanged unused usage validation verify watch`;

/** A line with fewer words of its own than this share, and no code, says nothing that its reader did not know. */
const OWN_SHARE = 1 / 3;
const SHARED_TERMS = 3;

const RUNTIME = /\b(go|python|node|java|rust|ruby|php|es)(?:\.js)? ?v?(\d+(?:\.\d+)?)\b/gi;

let truisms: ReadonlySet<string> | undefined;

function ownTermsOf(text: string): string[] {
  truisms ??= new Set(termsOf(TRUISMS));
  return termsOf(text).filter((term) => !isEveryday(term) && !truisms?.has(term));
}

const quotedIn = (text: string): string[] => [...text.matchAll(/`([^`]+)`/g)].map(([, code = '']) => code);

const NAME = /[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*|\\\w/g;

/** The names in a line's code spans, and the words outside them that can only be code. `a.b` is one name. */
export function codeIn(advice: string): string[] {
  const quoted = quotedIn(advice).flatMap((code) => code.match(NAME) ?? []);
  const bare = [...advice.matchAll(NAME)].flatMap(({ 0: name, index }) =>
    advice[index + name.length] === '(' || isIdentifier(name) || /\w\w\.\w/.test(name) ? name : [],
  );
  return [...new Set([...quoted, ...bare])];
}

export function codeNamesIn(advice: string): string[] {
  return codeIn(advice).flatMap((name) => name.split('.'));
}

/** Such as `go1.12`. */
export function runtimesIn(text: string): string[] {
  return [...text.matchAll(RUNTIME)].map(([, name = '', version]) => name.toLowerCase() + version);
}

export function isPlatitude(advice: string): boolean {
  if (/^(?:before|after) .{1,40}, (?:search|grep)\b/i.test(advice)) return true;
  if (advice.includes('`') || codeNamesIn(advice).length > 0 || advice.match(RUNTIME)) return false;
  const own = ownTermsOf(advice).length;
  return own < 2 || own < OWN_SHARE * termsOf(advice).length;
}

/** Two traps of an old runtime are one lesson: that the project supports it. */
export function teachesSame(first: string, second: string): boolean {
  if (runtimesIn(first).some((runtime) => runtimesIn(second).includes(runtime))) return true;
  const topicOf = (text: string): Set<string> =>
    new Set([...ownTermsOf(text), ...quotedIn(text).filter((code) => !/\w/.test(code))]);
  const a = topicOf(first);
  const b = topicOf(second);
  const shared = [...a].filter((term) => b.has(term)).length;
  return shared >= SHARED_TERMS && shared >= OWN_SHARE * Math.max(a.size, b.size);
}

/** Whether any new code can repeat a lesson's mistake, so that it is better known beforehand. */
export function holdsEverywhere(entry: Entry): boolean {
  if (entry.source !== 'auto-verify' || entry.scope === 'global' || entry.resolved === false) return false;
  const convention = conventionOf(entry);
  if (convention === 'format' || (convention !== undefined && entry.promoted)) return true;
  if (entry.advice !== 'agent' || runtimesIn(entry.summary).length === 0) return false;
  // New syntax comes in too many forms for an edit to be recognised by the one that was caught.
  return entry.repeatCount > 1 || isParseError({ kind: 'lint', message: entry.symptom ?? '' });
}
