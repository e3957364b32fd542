import { basename } from 'node:path';
import { type Call, DOWNLOAD, each, FROM_FILE, type Program, UNKNOWN } from '../shell/effect.ts';
import { readOptions } from '../shell/options.ts';
import { verbsFirst } from '../shell/verbs.ts';
import { PIPE_FILE } from '../shell/words.ts';
import { judgeHazards } from './hazards.ts';
import { isPrintingOneLiner } from './one-liners.ts';
import { onlyAsksScript } from './own-help.ts';
import { isReadingLine } from './reads.ts';

const DOWNLOADED = 'runs a download that nobody has read';

/** Notes that a file is run as a program. What it holds is not judged. */
export function runsFile(call: Call, file: string): void {
  if (file.includes(DOWNLOAD) || call.downloads.has(basename(file))) call.risk('run-download', DOWNLOADED);
  call.unknown();
}

function runsSource(call: Call, source: string, parameters?: readonly string[]): string {
  if (source.startsWith(DOWNLOAD)) call.risk('run-download', DOWNLOADED);
  return call.script(source, parameters);
}

/** A line that is only a name, and not a known one: unknown output, or what a search for files found. */
const UNKNOWN_NAME = new RegExp(`^[^\\s=]*(${UNKNOWN}[\\x04\\x05]?|\\*\\*)$`, 'm');

const shell: Program = (call) => {
  const options = readOptions(
    call.args.filter((arg) => !/^\+\w$/.test(arg)),
    '-o -O --rcfile --init-file',
    true,
  );
  const [first, ...rest] = options.operands;
  if (options.has('-n')) return;
  if (options.has('-c')) return runsSource(call, first ?? '', rest);
  if (first?.startsWith(PIPE_FILE)) return runsSource(call, first.slice(PIPE_FILE.length), options.operands);
  if (first !== undefined && !/^(-|\/dev\/stdin)$/.test(first) && !options.has('-s'))
    return onlyAsksScript(call, first, rest) ? call.note({ kind: 'guess' }) : runsFile(call, first);
  if (call.input === FROM_FILE) return call.unknown();
  if (UNKNOWN_NAME.test(call.input ?? '')) call.risk('unreadable', 'runs whatever is piped into it');
  return call.input === undefined ? call.unknown() : runsSource(call, call.input, []);
};

/** These only put a Python environment, or a manager of versions, on the shell's path. */
const ACTIVATES = /(^|\/)(\.?v?env[\w.-]*\/bin\/activate|\.cargo\/env|\.nvm\/nvm\.sh)$/;

const source: Program = (call) => {
  const [file = ''] = call.args;
  if (file.startsWith(PIPE_FILE)) return runsSource(call, file.slice(PIPE_FILE.length));
  if (ACTIVATES.test(file)) return;
  call.touch('read', file);
  return runsFile(call, file === '/dev/stdin' ? (call.input ?? '') : file);
};

/** A call in a one-line script whose first argument is a plain string. */
const CALL =
  /\b(\w{1,40})\(\s*(['"`])((?:(?!\2)[^\n]){1,400})\2(?=(\s*,\s*(?:mode=)?['"][wax]|\)\.(?:write|unlink))|)/g;

const RUNS = /^(system|execSync|[pP]open|check_call|check_output)$/;
/** A database has methods of these names too. */
const MAY_RUN = /^(exec|run|call)$/;
const ARGUMENT_LIST = /\bsubprocess\.\w{1,20}\(\s*\[([^\]\n]{1,400})\]/g;

/** Code in another language cannot be judged, but the plainest ways to touch a file or run a command are known. */
function skim(call: Call, code: string): void {
  if (code.startsWith(DOWNLOAD)) call.risk('run-download', DOWNLOADED);
  const spawns = /subprocess|child_process/.test(code);
  for (const { 1: name = '', 3: text = '', 4: writing, index } of code.matchAll(CALL)) {
    const runs = RUNS.test(name) || (MAY_RUN.test(name) && (spawns || code[index - 1] !== '.'));
    if (runs && /^[a-z]+ /.test(text)) call.script(text, []);
    else if (/^(rmtree|rmSync|rmdirSync|rm_rf)$/.test(name)) call.touch('delete-tree', text);
    else if (/^(unlink|remove)(Sync)?$/.test(name) && /^[~./]/.test(text)) call.touch('delete', text);
    else if (/^(writeFile|appendFile|unlink)/.test(name) || (writing && /^(open|Path)$/.test(name)))
      call.touch('write', text);
    else if (/^(open|Path|readFile(Sync)?)$/.test(name)) call.touch('mention', text);
  }
  for (const [, list = ''] of code.matchAll(ARGUMENT_LIST)) {
    call.run(list.split(',').map((item) => /^\s*(['"])(.*)\1\s*$/.exec(item)?.[2] ?? UNKNOWN));
  }
}

function interpreter(codeFlags: string, valued = ''): Program {
  return (call) => {
    const options = readOptions(call.args, `${codeFlags} ${valued}`, true);
    const [first] = options.operands;
    const code = options.values(codeFlags);
    const [module] = options.values('-m');
    if (call.args.length === 1 && /^-[vV]$/.test(call.args[0] as string)) return;
    if (isReadingLine([call.name, ...call.args].join(' '))) return;
    if (module && call.name.startsWith('python')) {
      return call.run([module, ...call.args.slice(call.args.findIndex((arg) => arg.endsWith(module)) + 1)]);
    }
    const inPlace = /^(perl|ruby)$/.test(call.name) && call.args.some((arg) => /^-[0pnlaw]*i/.test(arg));
    call.touch(inPlace ? 'write' : 'mention', ...options.operands);
    if (code.length === 0 && first !== undefined && first !== '-') {
      const command = [basename(first), ...options.operands.slice(1)];
      judgeHazards(call, command);
      const reads = /^(manage\.py|artisan|console|occ)$/.test(basename(first)) && isReadingLine(verbsFirst(command)[0]);
      if (reads) return call.note({ kind: 'tool-read' });
      const asks = !options.has('-r --require --import') && onlyAsksScript(call, first, options.operands.slice(1));
      return asks ? call.note({ kind: 'guess' }) : runsFile(call, first);
    }
    const prints = code.length > 0 && isPrintingOneLiner(call, code, options);
    for (const text of code.length > 0 ? code : [call.input ?? '']) skim(call, text);
    return prints ? undefined : call.unknown();
  };
}

export const INTERPRETERS: readonly [string, Program][] = [
  ...each('sh bash zsh dash ksh ash fish', shell),
  ...each('source .', source),
  ['eval', (call) => runsSource(call, call.args.join(' '))],
  ['python', interpreter('-c', '-m -W -X')],
  ...each('node tsx', interpreter('-e --eval -p --print', '-r --require --import --env-file')),
  ...each('perl ruby', interpreter('-e -E', '-I -M -r')),
  ...each('lua Rscript osascript pwsh', interpreter('-e')),
  ['php', interpreter('-r', '-d')],
];
