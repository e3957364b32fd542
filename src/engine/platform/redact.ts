import type { Argv } from './process.ts';

/**
 * Every pattern here takes linear time: it starts at a fixed word or at the start of a run of characters, and what it
 * looks at without consuming is bounded.
 */
export const MASK = '[redacted]';

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[\s\S]*?(?:-----END [A-Z ]{1,40}-----|$)/g;

/** Credentials that their issuers made recognisable. */
const ISSUED = new RegExp(
  `(?<![A-Za-z0-9])(?:${[
    /(?:sk-|npm_|hf_|jina_|gsk_|xai-|pplx-|r8_|tvly-|sbp_|key-)(?=[\w-]{0,60}(?:\d|[A-Z][a-z]*[A-Z]))[\w-]{20,}/,
    /(?:gh[pousr]_|github_pat_|gl(?:pat|dt|rt|sa)[-_]|xox[abeprs]-|xapp-\d|[sr]k_(?:live|test)_|whsec_|AIza|GOCSPX-)[\w-]{10,}/,
    /(?:sk-(?:ant|proj|or)-|pypi-Ag|do[opr]_v1_|shp(?:at|ss|ca)_|dckr_pat_|lin_api_|sntry[su]_|ATATT|PMAK-|AGE-SECRET-KEY-)[\w=-]{10,}/,
    /(?:ya29|hv[sb]|dp\.(?:pt|st)|SG\.[\w-]{16,30})\.[\w-]{20,}/,
    /(?:AKIA|ASIA)[A-Z0-9]{16}\b|(?:SK|dapi)[a-f0-9]{32}\b|\d{8,10}:AA[\w-]{33}/,
  ]
    .map(({ source }) => source)
    .join('|')})|(?<![\\w-])eyJ[\\w-]{8,}\\.[\\w-]{8,}\\.[\\w-]*`,
  'g',
);

/** The first group says that a secret follows, and is kept. */
const INTRODUCED = [
  /(:\/\/[^\s:/@]{0,200}:)(?!\$|\[redacted)[^\s/]{1,200}(?=@)/g,
  /(:\/\/)[\w-]{24,200}(?=@)/g,
  /(\bBearer )(?=[\w.~+/=-]{0,60}[\dA-Z])[\w.~+/=-]{12,}/gi,
  /(\bAuthorization\\?["']?: ?\\?["']?(?:Basic|Token) )[\w.~+/=-]{8,}/gi,
  /(\b(?:Set-)?Cookie: ?)[\w.-]{1,60}=[^\r\n"']{8,}/gi,
  /(hooks\.slack\.com\/\w{1,20}\/|discord(?:app)?\.com\/api\/webhooks\/|[?&](?:sig|signature|X-Amz-Signature|key)=)[\w%/+=-]{16,}/g,
  /(\s(?:-u|--user)[ =]["']?[^\s:"']{1,100}:)(?!\$|\d+\s|\[redacted)[^\s"']{3,}/g,
  /(\bmysql\w{0,5} (?:[^\n]{0,100}? )?-p|\bsshpass -p ?|\b(?:redis|valkey)-cli (?:[^\n]{0,100}? )?-a |\b(?:docker|podman) login (?:[^\n]{0,100}? )?-p )[^\s$-]\S{3,}/g,
  /(--(?:password|token|secret|api-key|client-secret) ["']?)(?=\S{0,60}\d)[^\s"'$<-][^\s"']{5,}/g,
  /(\b(?:password|passphrase|secret|token|api key) (?:is|was|to) ["'`]?)(?=[^\s"'`]{0,60}\d)[^\s"'`]{5,}[^\s"'`.,;]/gi,
  // In prose, a word of letters and digits that is not the name of a cipher or a file.
  /(\b(?:pass(?:word|phrase)|passwd|pwd?|(?:login|credentials?) (?:is |are )?\S{1,60} ?\/) ["'`]?)(?!sha|md5|argon|pbkdf|base\d|utf|aes|oauth|\S{0,60}(?:[(/]|\.[a-z]{1,4}\b))(?=\S{0,60}\d)(?=\S{0,60}[a-z])[^\s"'`$<[]{5,}[^\s"'`.,;:)]/gi,
  /(<(?:password|secret|token|apikey)>)[^<$\s][^<\n]{3,200}(?=<)/gi,
];

/** A name that says "secret", then a value in quotes or without. */
const ASSIGNED =
  /((?:pass(?:word|wd|phrase)|[_.-](?:pass|pwd|auth)|secret|token|credentials?|(?:api|access|account|private|signing|encryption|master|license)[ _-]?key)(?:[_-]?(?:key|base|value|data)){0,2})(\\?["']?\]?(?:: ?(?:string|str))?[ \t]{0,8}(?:=>|:=|[=:：])[ \t]{0,8})(?:(\\?["'`])((?:(?!\3).){1,500})(?=\3)|([^\s"'`=,;&][^\s"'`,;&]*))/gi;
const PLACEHOLDER =
  /^(?:\$[{(A-Za-z_]|[<{%]|\[redacted|\*+$|\.{3}|(?:true|false|null|nil|none|undefined|yes|no|same-origin)\W*$)/i;
const CODE = /^[A-Za-z_$!(][\w$]*(?:[([<]|\??\.[A-Za-z_$][\w$.?]*(?:[([]|\W*$))|^[([]/;
const TYPE_OR_NAME =
  /^(?:str(?:ing)?|any|unknown|bytes|text|required|optional|await|new|async|function|the|this|must)\b|pass|secret|^[A-Z]|[a-z][A-Z]/;

const RUN = /[A-Za-z0-9+/_-]{32,}/g;
/** In random text, neighbours differ in kind (capital, small, digit) six times in ten. In names, under four. */
const RANDOMNESS = 0.47;
/** Lower, since a credential has a prefix and may be hexadecimal. */
const NO_PLACEHOLDER = 0.25;

let ownSecrets: readonly string[] | undefined;

/** Adds the credentials among variables that came from somewhere other than the environment. */
export function learnSecrets(variables: NodeJS.ProcessEnv): void {
  ownSecrets = secretsIn(process.env, variables);
}

/** Masks credentials. Call it on any text before it is stored or sent, and before it is cut short. */
export function redact(text: string): string {
  ownSecrets ??= secretsIn(process.env);
  let result = ownSecrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
  result = result.replace(PRIVATE_KEY, MASK).replace(ISSUED, MASK);
  for (const pattern of INTRODUCED) result = result.replace(pattern, `$1${MASK}`);
  return result.replace(ASSIGNED, maskAssigned).replace(RUN, maskRandom);
}

const SECRET_FLAG = /^--?[\w-]*(?:key|token|secret|password)(?==|$)/i;

/** A command as it may be stored. If any word then holds `MASK`, it cannot be run again from there. */
export function redactCommand([program, ...args]: Argv): Argv {
  const masked = args.map((word, at) => {
    const before = args[at - 1] ?? '';
    if (SECRET_FLAG.test(word) && word.includes('=')) return word.replace(/=.*/s, `=${MASK}`);
    if (SECRET_FLAG.test(before) && !before.includes('=')) return MASK;
    // Some secrets show only by the word before them, as in `-u me:password`.
    const pair = ` ${redact(before)} ${word}`;
    return redact(pair) === pair ? word : MASK;
  });
  return [redact(program), ...masked];
}

const LOGIN = /:\/\/([^\s:/@]{0,200}):([^\s/]{1,200})@([\w.-]{1,200})/g;
const STAND_IN =
  /^(?:(?:my|your|the|some|db|test)[_-]?)?(?:pass(?:word|wd)?|pwd?|secret|token|key|changeme|example|test|bar|x+)$|[${}<>%*[\]]{2}|^[$<{[*]|^%[sv(]|#\{/i;

/** A password in a URL, unless it is a placeholder, or its host is this machine, a container or an example. */
function isRealLogin([, user, password = '', host = '']: RegExpMatchArray): boolean {
  const nowhere =
    !host.includes('.') || /^(?:127\.|0\.0\.0\.0)|(?:^|\.)(?:example\.\w+|localhost|test|example)$/.test(host);
  return !nowhere && password !== user && password.length >= 4 && !STAND_IN.test(password);
}

/** Stricter than `redact`, for where a false alarm stops work: no guess from a name, and no placeholder. */
export function holdsCredential(text: string): boolean {
  ownSecrets ??= secretsIn(process.env);
  const shaped = [...text.matchAll(ISSUED), ...text.matchAll(PRIVATE_KEY)].map(([match]) => match.slice(0, 300));
  return (
    ownSecrets.some((secret) => text.includes(secret)) ||
    [...text.matchAll(LOGIN)].some(isRealLogin) ||
    shaped.some((match) => mixtureOf(match) >= NO_PLACEHOLDER)
  );
}

/** The credentials that Reckoner was started with need no shape to be known. Longest first, as one may hold another. */
function secretsIn(...sources: NodeJS.ProcessEnv[]): string[] {
  const named = sources
    .flatMap((env) => Object.entries(env))
    .filter(([name]) => /(?:KEY|TOKEN|SECRET|PASSWORD|PASS)$/i.test(name));
  return named
    .flatMap(([, value = '']) => (/^[^/~\s]\S{11,}$/.test(value) ? value : []))
    .sort((a, b) => b.length - a.length);
}

function maskAssigned(all: string, name: string, joint: string, quote = '', quoted?: string, bare?: string): string {
  const value = quoted ?? bare ?? '';
  const password = /pass|pwd|secret/i.test(name);
  if (value.length < (password ? 4 : 8) || PLACEHOLDER.test(value)) return all;
  const mixed = /\d/.test(value) && (password || /\D/.test(value));
  const setting = joint === '=' && (name === name.toUpperCase() || !/pass|secret|token|key/i.test(value));
  const secret =
    quoted === undefined
      ? !CODE.test(value.slice(0, 200)) &&
        (mixed || setting || (password && joint.startsWith(':') && !TYPE_OR_NAME.test(value)))
      : !/\s/.test(value) || (password && !/pass|secret/i.test(value));
  return secret ? `${name}${joint}${quote}${MASK}` : all;
}

/** A key with neither a prefix nor a name. Hashes, paths and the ids in addresses are left alone. */
function maskRandom(run: string, at: number, text: string): string {
  if (/^sha\d+-|^\/\w+\//.test(run) || (text[at - 1] === '.' && run.includes('/'))) return run;
  return mixtureOf(run) >= RANDOMNESS && [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(run)) ? MASK : run;
}

/** How often neighbours differ in kind, from 0 to 1. */
function mixtureOf(run: string): number {
  let [changes, previous] = [0, 0];
  for (let next = 0; next < run.length; next++) {
    const code = run.charCodeAt(next);
    const kind = code >= 97 ? 1 : code >= 65 && code <= 90 ? 2 : code >= 48 && code <= 57 ? 4 : previous;
    if (previous && kind !== previous) changes++;
    previous = kind;
  }
  return changes / run.length;
}
