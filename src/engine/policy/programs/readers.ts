import { basename, dirname } from 'node:path';
import { type Call, each, type Program, sweptBy, UNKNOWN } from '../shell/effect.ts';
import { type Options, readOptions } from '../shell/options.ts';
import { foundIn, someLines, sweepsIn } from './listers.ts';

/** The shell's and the system's programs that change nothing, and show no file's content. */
const HARMLESS = `: [ test true false exit return break continue shift set shopt export declare typeset local readonly wait sleep
  type which where whereis hash alias ulimit getopts let expr seq yes stat file du df wc realpath readlink cksum md5
  md5sum sha1sum sha256sum sha512sum shasum cmp cal uname nproc whoami id groups tty printenv locale
  getconf uptime free pstree lsof top vmstat netstat ss dig nslookup host ping bc man clear tput jobs
  sw_vers lsb_release lscpu ldd nm lsblk lsusb lspci lsmod findmnt getent who w last cygpath sha224sum sha384sum b2sum
  otool readelf objdump size traceroute whois apropos whatis duf htop iostat numfmt factor
  unalias compgen complete autoload bindkey setopt unsetopt zstyle dirs lsattr getcap getfacl namei
  zipinfo uuidgen envsubst procs btop mpstat system_profiler getenforce mtr tracepath lsns lshw lsmem sensors
  vm_stat logname users sum c++filt fc-list fc-match ssh-keyscan showmount rpcinfo`;

/** So do these, by default. They gain flags with each release. */
const REPORTERS = `cloc tokei scc tldr eza exa lsd dust identify mediainfo pdfinfo neofetch fastfetch semver rhash b3sum xxhsum
  pg_controldata abidiff cs2pr ffplay figlet cowsay lolcat grpc_health_probe snmpget snmpwalk ldapwhoami`;

/** With these flags one of them does change something. */
const CHANGING_FLAGS: Readonly<Record<string, RegExp>> = {
  cloc: /--(out|report-file|sql)/,
  scc: /(^| )(-o|--output|--format-multi|--report|--mcp)/,
  ss: /(^| )(-K|--kill)/,
  tldr: /(^| )(-[uc]|--(update|clear-cache))/,
  file: /(^| )(-C|--compile)/,
};

const hasChangingFlag = ({ name, args }: Call): boolean => CHANGING_FLAGS[name]?.test(args.join(' ')) ?? false;

/** Programs that print the files that they are given. */
const PRINTERS = `nl less more paste join comm diff sdiff column fold fmt rev expand unexpand od hexdump
  strings base64 base32 zcat bzcat xzcat zstdcat zless colordiff diffstat`;

/** So do these, which are not the system's own. */
const VIEWERS = 'glow delta difft icdiff hexyl gron jless';

const printer: Program = (call) => {
  const { operands, values } = readOptions(call.args, call.name === 'base64' ? '-o --output' : '');
  call.touch('read', ...operands);
  call.touch('replace', ...values('-o --output'));
};

/** A program whose first operand is a pattern or a script, unless a flag gave one. */
function withScript(
  scriptFlags: string,
  valued: string,
  judge: (call: Call, scripts: string[], files: string[], options: Options) => unknown,
): Program {
  return (call) => {
    const options = readOptions(call.args, `${scriptFlags} ${valued}`);
    const skipped = options.has(`${scriptFlags} --files`) ? 0 : 1;
    const files = options.operands.slice(skipped);
    // With these it says only whether, or how often, something matches.
    const searches = /grep|^rg$/.test(call.name);
    const silent = searches && options.has('-q --quiet -l -c --count --files --files-with-matches');
    // Of all the files in a directory, a search shows only those that `noteSearch` finds.
    if (!silent) call.touch('read', ...files.filter((file) => !(searches && sweptBy(file))));
    return judge(call, [...options.operands.slice(0, skipped), ...options.values(scriptFlags)], files, options);
  };
}

const sed = withScript('-e --expression -f --file', '-l', (call, scripts, files) => {
  if (call.args.some((arg) => /^(-[nErsuz]*[iI]|--in-place)/.test(arg))) return call.touch('write', ...files);
  for (const script of scripts) {
    const bare = script.replace(/s([/|#,:@])(?:\\.|(?!\1)[^\\])*\1(?:\\.|(?!\1)[^\\])*\1|\/(?:\\.|[^\\/])*\//g, ';');
    call.touch('replace', /[;{\d$][gpI]*\s*[wW] +(\S+)/.exec(`;${bare}`)?.[1]);
    if (/[;{\d$][gpI]*\s*e\b/.test(`;${bare}`) || script.includes(UNKNOWN)) call.unknown();
  }
  if (call.args.includes('-f')) call.unknown();
  return files.length === 0 && scripts.every((script) => /^s\W/.test(script)) ? sweepsIn(call) : undefined;
});

const awk = withScript('-f --file -e --source', '-F -v -i --include', (call, scripts, files) => {
  if (call.args.includes('inplace')) call.touch('write', ...files);
  for (const script of scripts) {
    for (const [, path] of script.matchAll(/>\s*"([^"]+)"\s*(?:[;}]|$)/g)) call.touch('write', path);
    for (const [, source = ''] of script.matchAll(/system\("([^"]*)"\)/g)) call.script(source, []);
    const code = script.replace(/"(?:\\.|[^\\"])*"/g, '""');
    if (/system\s*\(|\|\s*getline|\bprintf?\b[^;{}]{0,500}[>|]/.test(code)) call.unknown();
  }
  if (call.args.includes('-f')) call.unknown();
  // A pattern without a letter in it, such as `/^!!/`, picks no names.
  return files.length === 0 && scripts.every((script) => /^[^a-z{]*\{/i.test(script)) ? sweepsIn(call) : undefined;
});

/** Unless they are told otherwise, `rg` and its like pass over hidden and ignored files, where secrets are. */
function noteSearch(call: Call, patterns: string[], files: string[], { has, values }: Options): void {
  const reachesAll = call.name.endsWith('grep')
    ? has('-r -R --recursive')
    : has('-u --unrestricted --no-ignore --hidden') && !has('-t --type');
  const given = files.length > 0 ? files : ['.'];
  const directories = given.flatMap((file) => sweptBy(file) ?? (reachesAll ? file : []));
  const globs = values('-g --glob --iglob');
  const search = {
    patterns: has('-v --invert-match') ? [''] : patterns,
    only: [...values('--include'), ...globs.filter((glob) => !glob.startsWith('!'))],
    except: [...values('--exclude --exclude-dir'), ...globs.flatMap((glob) => /^!(.+)/.exec(glob)?.[1] ?? [])],
  };
  for (const directory of directories) call.note({ kind: 'search', directory, search });
}

const grep = withScript(
  '-e --regexp -f --file',
  '-A -B -C -m -d -g -t --glob --iglob --type --include --exclude --exclude-dir --context --max-count',
  (call, patterns, files, options) => {
    const { has } = options;
    if (call.args.some((arg) => /^--pre\b/.test(arg))) call.unknown();
    if (has('-l -L --files --files-with-matches --files-without-match')) return foundIn(call, files);
    if (!has('-q --quiet -c --count')) noteSearch(call, patterns, files, options);
    return files.length === 0 && !has('-o -c -n -q --only-matching --count') ? someLines(call) : undefined;
  },
);

const jq = withScript('--from-file', '--arg --argjson --indent', (call, _scripts, files) => {
  if (call.name === 'yq' && readOptions(call.args).has('-i --inplace --in-place')) call.touch('write', ...files);
  if (call.name === 'yq' && readOptions(call.args).has('--split-exp -s')) call.unknown();
});

/** `uniq IN OUT`, `xxd IN OUT`, and `sort -o OUT`. */
const filter: Program = (call) => {
  const sort = call.name === 'sort';
  const options = readOptions(
    call.args,
    sort ? '-o --output -k -t -S -T' : call.name === 'xxd' ? '-l -s -c -g' : '-f -s -w',
  );
  call.touch('read', ...options.operands.slice(0, sort ? undefined : 1));
  call.touch('replace', sort ? options.values('-o --output')[0] : options.operands[1]);
  return options.operands.length === 0 ? call.input : undefined;
};

/** A fuzzy finder prints some of its input, and runs the commands of its preview and its keys. */
const finder: Program = (call) => {
  const { values, has } = readOptions(call.args, '--preview --bind');
  for (const source of values('--preview')) call.script(source.replace(/\{[^}]*\}/g, 'file'), []);
  if (
    has('--listen --history') ||
    values('--bind').some((keys) => /execute|become|reload|transform|preview[(:]/.test(keys))
  )
    call.unknown();
  return someLines(call);
};

export const READERS: readonly [string, Program][] = [
  ...each(HARMLESS, (call) => void (hasChangingFlag(call) && call.unknown())),
  ...each(REPORTERS, (call) => call.note({ kind: hasChangingFlag(call) ? 'unknown' : 'tool-read' })),
  ...each(PRINTERS, printer),
  ...each(VIEWERS, (call) => {
    printer(call);
    call.note({ kind: 'tool-read' });
  }),
  [
    'cut',
    (call) => {
      printer(call);
      return sweepsIn(call);
    },
  ],
  ['tr', sweepsIn],
  ...each('date hostname', (call) => {
    const { has, operands } = readOptions(call.args, call.name === 'date' ? '-d --date -r -f -v' : '');
    const sets = operands.some((word) => !word.startsWith('+')) && !has('-j');
    if (sets || has(call.name === 'date' ? '-s --set' : '-F -b')) call.unknown();
  }),
  ...each('fzf sk', finder),
  ...each('bat batcat', (call) => (call.args[0] === 'cache' ? call.unknown() : printer(call))),
  ...each('head tail tac shuf', (call) => {
    const { operands: files, values } = readOptions(call.args, '-n -c -o --output');
    call.touch('replace', ...values('-o --output'));
    call.touch('read', ...files);
    return files.length === 0 ? someLines(call) : undefined;
  }),
  ...each('grep egrep fgrep zgrep rg ag ack', grep),
  ...each('sed gsed', sed),
  ...each('awk gawk mawk', awk),
  ...each('jq yq gojq jaq', jq),
  ...each('sort uniq xxd', filter),
  ['tree', (call) => call.touch('replace', ...readOptions(call.args, '-o -I -L -P').values('-o'))],
  [
    'cat',
    (call) => {
      const files = readOptions(call.args).operands.filter((file) => file !== '-');
      call.touch('read', ...files);
      return files.length === 0 ? call.input : undefined;
    },
  ],
  ['echo', ({ args }) => args.slice(/^-[neE]+$/.test(args[0] ?? '') ? 1 : 0).join(' ')],
  [
    'printf',
    ({ args: [format = '', ...values] }) => (values.length > 0 ? values.join('\n') : format.replaceAll('\\n', '\n')),
  ],
  ['pwd', ({ cwd }) => cwd],
  ['dirname', ({ args: [path = UNKNOWN] }) => (path.includes(UNKNOWN) ? UNKNOWN : dirname(path))],
  ['basename', ({ args }) => (args.length === 1 ? basename(args[0] as string) : UNKNOWN)],
];
