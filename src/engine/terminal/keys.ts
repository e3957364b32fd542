import { type Mouse, parseMouse } from './mouse.ts';

/** One unit of input: a key, a whole paste, a mouse event or a report of the terminal's. */
export interface Key {
  /**
   * The same in every encoding: `a`, `G`, `enter`, `f1`, `shift+tab`, `ctrl+shift+o`, `paste`, `wheelup`. Modifiers
   * come in the order ctrl, alt, shift, super. What is no key is `mouse`, `focus`, `blur`, `modifier` or `report`.
   */
  readonly name: string;
  /** The bytes as typed, one character for each. */
  readonly raw: string;
  /** What it would insert into a text field. */
  readonly text?: string;
  /** The key without its modifiers, which may be let go first. Only where the encoding can report a release. */
  readonly base?: string;
  /** What the key types on a US keyboard, if it typed a character of another script and the terminal said so. */
  readonly latin?: string;
  readonly released?: boolean;
  readonly mouse?: Mouse;
}

export const PASTE_START = '\x1b[200~';
export const PASTE_END = '\x1b[201~';

const words = (list: string): string[] => list.split(' ');

const CONTROLS: Readonly<Record<number, string>> = {
  9: 'tab',
  13: 'enter',
  27: 'escape',
  32: 'space',
  127: 'backspace',
};

/** By the final letter of `CSI 1 ; modifiers X` and `SS3 X`. */
const LETTERS: Readonly<Record<string, string>> = Object.fromEntries(
  words('A:up B:down C:right D:left E:begin F:end H:home M:enter P:f1 Q:f2 R:f3 S:f4').map((pair) => pair.split(':')),
);

/** By the number of `CSI n ~`. */
const TILDES = words(
  '? home insert delete end pageup pagedown home end ? ? f1 f2 f3 f4 f5 ? f6 f7 f8 f9 f10 ? f11 f12',
);

/** The kitty protocol's codes from 57399 on are the keypad, and from 57441 on the modifiers. */
const KEYPAD = words(
  '0 1 2 3 4 5 6 7 8 9 . / * - + enter = , left right up down pageup pagedown home end insert delete',
);
const KEYPAD_FROM = 57399;
const isModifier = (code: number): boolean => (code >= 57441 && code <= 57454) || (code >= 57358 && code <= 57360);

const [SHIFT, ALT, CTRL, SUPER] = [1, 2, 4, 8];
/** Leaves out Caps Lock and Num Lock. */
const HELD = 63;

function named(base: string, held: number): string {
  const part = (bits: number, name: string): string => (held & bits ? `${name}+` : '');
  return part(CTRL, 'ctrl') + part(ALT, 'alt') + part(SHIFT, 'shift') + part(HELD & -SUPER, 'super') + base;
}

const character = (code: number): string => (code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : 'unknown');

const UNSHIFTED = "`1234567890-=[]\\;',./";
const SHIFTED = '~!@#$%^&*()_+{}|:"<>?';

function onUsKeyboard(code: number, shift: number): string {
  const plain = character(code);
  return shift ? (SHIFTED[UNSHIFTED.indexOf(plain)] ?? plain.toUpperCase()) : plain;
}

/** A key by its code point: `CSI code:shifted:latin ; modifiers ; text u`, or xterm's `CSI 27 ; modifiers ; code ~`. */
function coded(codes: readonly number[], held: number, typed: readonly number[]): Omit<Key, 'raw'> {
  const [code = 0, shifted, latin] = codes;
  if (isModifier(code)) return { name: 'modifier', base: String(code) };
  const base = CONTROLS[code] ?? KEYPAD[code - KEYPAD_FROM] ?? character(code).toLowerCase();
  if (held & ~SHIFT) return { name: named(latin && code > 127 ? character(latin) : base, held), base };
  if (base === 'space') return { name: 'space', text: ' ', base };
  if ([...base].length > 1) return { name: named(base, held), base };
  const upper = shifted ? character(shifted) : base.toUpperCase();
  const text = typed[0] ? typed.map(character).join('') : held ? upper : base;
  return { name: text, text, base, ...(latin && code > 127 && { latin: onUsKeyboard(latin, held) }) };
}

/** A key as a command, which is the same on every layout. */
export function asCommand(key: Key): Key {
  return key.latin ? { ...key, name: key.latin, text: key.latin } : key;
}

const LEGACY: Readonly<Record<string, string>> = { enter: '\r', escape: '\x1b', tab: '\t', backspace: '\x7f' };

/** What a terminal without keyboard modes sends for a key, if it has a way to. */
export function legacyText({ name, text }: Key): string | undefined {
  const control = /^ctrl\+[a-z[\\\]^_]$/.test(name) ? String.fromCharCode(name.charCodeAt(5) & 31) : undefined;
  return text ?? LEGACY[name] ?? (name === 'ctrl+space' ? '\0' : control);
}

function sequence(raw: string): Omit<Key, 'raw'> {
  const mouse = parseMouse(raw);
  if (mouse) return { name: mouse.wheel ?? 'mouse', mouse };
  if (raw === '\x1b[I' || raw === '\x1b[O') return { name: raw === '\x1b[I' ? 'focus' : 'blur' };
  if (raw === '\x1b[Z') return { name: 'shift+tab' };
  if (raw.startsWith('\x1b[[')) return { name: `f${raw.charCodeAt(3) - 64}` };
  if (/^.(?:\]|\[[?>]|\[[\d;]*t$)/.test(raw)) return { name: 'report' };
  const final = raw.at(-1) as string;
  const fields = raw.slice(2, -1).split(';');
  const [codes = [], [modifiers, event] = [], third = []] = fields.map((field) => field.split(':').map(Number));
  const held = ((modifiers || 1) - 1) & HELD;
  const released = event === 3;
  if (final === 'u') return { ...coded(codes, held, third), released };
  if (final === '~' && codes[0] === 27) return coded(third, held, []);
  const base = (final === '~' ? TILDES[codes[0] ?? 0] : LETTERS[final]) ?? '?';
  return { name: base === '?' ? 'unknown' : named(base, held), base, released };
}

function legacy(text: string, held: number): string {
  const code = text.charCodeAt(0);
  const control = CONTROLS[code];
  if (control) return named(control, held);
  if (code < 32) return named(code ? String.fromCharCode(code + 64).toLowerCase() : 'space', held | CTRL);
  return held ? named(text.toLowerCase(), text === text.toLowerCase() ? held : held | SHIFT) : text;
}

const decode = (raw: string): string => Buffer.from(raw, 'latin1').toString();

export function describeKey(raw: string): Key {
  if (raw.length === 1 && raw > ' ' && raw < '\x7f') return { raw, name: raw, text: raw };
  if (raw.startsWith(PASTE_START)) {
    return { raw, name: 'paste', text: decode(raw.slice(PASTE_START.length, -PASTE_END.length)) };
  }
  if (raw.length > 2 && /^\x1b[[\]O]/.test(raw)) return { raw, ...sequence(raw) };
  if (raw.length > 1 && raw[0] === '\x1b') return { raw, name: legacy(decode(raw.slice(1)), ALT) };
  const text = decode(raw);
  return { raw, name: legacy(text, 0), text: raw >= ' ' && raw !== '\x7f' ? text : undefined };
}

const UTF8 = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}/.source;

/** An old mouse report, a control sequence, an OSC reply, Alt with a key, a UTF-8 character, or a single byte. */
const TOKEN = new RegExp(
  `\x1b(?:\\[M[^]{3}|\\[\\[[A-E]|\\[[0-?]*[ -/]*[@-~]|\\]\\d+;[ -~]*(?:\x07|\x1b\\\\)|O[ -~]|${UTF8}|[^\x1b])|${UTF8}|[^]`,
  'y',
);

/** The start of a token that more bytes could finish. */
const UNFINISHED =
  /(?:\x1b(?:\[M.{0,2}|\[\[|\[[0-?]*[ -/]*|\](?:\d+(?:;[ -~]*\x1b?)?)?|O)?|\x1b?(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2}))$/sy;

/** Splits input into keys. What may be unfinished comes back as `rest`, unless no more is coming (`final`). */
export function parseKeys(input: string, final = false): { keys: Key[]; rest: string } {
  const keys: Key[] = [];
  let at = 0;
  while (at < input.length) {
    let end = at + 1;
    const code = input.charCodeAt(at);
    if (input.startsWith(PASTE_START, at)) {
      end = input.indexOf(PASTE_END, at) + PASTE_END.length;
      if (end < PASTE_END.length) break;
    } else if (code === 0x1b || code > 0x7f) {
      UNFINISHED.lastIndex = TOKEN.lastIndex = at;
      if (!final && UNFINISHED.test(input)) break;
      TOKEN.test(input);
      end = TOKEN.lastIndex;
    }
    keys.push(describeKey(input.slice(at, end)));
    at = end;
  }
  return { keys, rest: input.slice(at) };
}

/** A key's name as settings may spell it, such as `Shift+Ctrl+O` or `Esc`, in the form that keys arrive with. */
export function canonicalName(spelling: string): string {
  if (spelling.length === 1) return spelling;
  const parts = spelling.toLowerCase().split(/\+(?=.)/);
  const base = parts.pop() as string;
  const bits: Readonly<Record<string, number>> = { shift: SHIFT, alt: ALT, ctrl: CTRL, super: SUPER };
  const held = parts.reduce((sum, part) => sum | (bits[part] ?? 0), 0);
  return parts.every((part) => part in bits) ? named(base === 'esc' ? 'escape' : base, held) : spelling;
}
