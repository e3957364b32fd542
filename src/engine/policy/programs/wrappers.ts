import { each, type Program, UNKNOWN } from '../shell/effect.ts';
import { readOptions } from '../shell/options.ts';
import { anyTool } from './tools.ts';

const ASSIGNMENT = /^\w+=/;

function withoutAssignments(operands: readonly string[]): readonly string[] {
  const start = operands.findIndex((operand) => !ASSIGNMENT.test(operand) && operand !== '-');
  return start < 0 ? [] : operands.slice(start);
}

/** Runs the command that follows its own flags and its first `skipped` operands. */
function wrapper(valued = '', skipped = 0): Program {
  return (call) => call.run(readOptions(call.args, valued, true).operands.slice(skipped));
}

/** Measures the command that follows, and may write what it found to a file. */
function measurer(valued: string): Program {
  return (call) => {
    call.touch('replace', ...readOptions(call.args, `${valued} -o --output`, true).values('-o --output'));
    return wrapper(`${valued} -o --output`)(call);
  };
}

const env: Program = (call) => {
  const options = readOptions(call.args, '-u --unset -C --chdir -S --split-string -P', true);
  const [split] = options.values('-S --split-string');
  if (split) return call.script([split, ...options.operands].join(' '), []);
  return call.run(withoutAssignments(options.operands), { chdir: options.values('-C --chdir')[0] }) || UNKNOWN;
};

const asRoot: Program = (call) => {
  call.risk('root', 'runs as another user, usually root');
  call.unknown();
  if (call.name === 'su')
    return readOptions(call.args, '-c --command')
      .values('-c --command')
      .map((source) => call.script(source, []));
  const options = readOptions(call.args, '-u --user -g --group -p -C -D -h -U', true);
  return call.run(withoutAssignments(options.operands));
};

const xargs: Program = (call) => {
  const valued = '-I -J -n -P -L -d -E -s -a -j --max-args --max-procs --delimiter --arg-file --jobs';
  const options = readOptions(call.args, valued, true);
  const split = options.operands.indexOf(':::');
  const command = options.operands.slice(0, split < 0 ? undefined : split);
  const [marker = '{}'] = options.values('-I -J --replace');
  const replaces = command.some((arg) => arg.includes(marker));
  const items =
    split < 0
      ? (call.input || UNKNOWN).split(replaces ? '\n' : /\s+/).filter(Boolean)
      : options.operands.slice(split + 1);
  const run = (argv: string[]): string => (call.name === 'parallel' ? call.script(argv.join(' '), []) : call.run(argv));
  if (command.length === 0) return call.input;
  if (!replaces) return run([...command, ...items]);
  return items.map((item) => run(command.map((arg) => arg.replaceAll(marker, () => item)))).join('\n');
};

/** A new session, window or pane runs its operands in a shell. */
const tmux: Program = (call) => {
  const [verb = '', ...args] = readOptions(call.args, '-L -S -f', true).operands;
  const options = readOptions(args, '-s -n -t -c -e -x -y -l -F', true);
  call.unknown();
  if (!/^(new|split)(w|-session|-window)?$/.test(verb)) return;
  const [chdir] = options.values('-c');
  if (options.operands.length > 1) call.run(options.operands, { chdir });
  else call.script(options.operands[0] ?? '', [], { chdir });
};

/** Runs the shell source that one of these flags gives. */
function runsFlag(flags: string): Program {
  return (call) => call.script(readOptions(call.args, flags).values(flags)[0] ?? UNKNOWN, []);
}

/** Each operand is a command to time. */
const hyperfine: Program = (call) => {
  const around = '-p --prepare -s --setup -c --cleanup -C --conclude --reference';
  const { operands, values } = readOptions(call.args, `${around} -w --warmup -r --runs -m -M -n -S --shell`);
  for (const source of [...operands, ...values(around)]) call.script(source, []);
  if (call.args.some((arg) => /^(--(export|output|parameter)|-[LP]$)/.test(arg))) call.unknown();
};

/** Before the command, Nix installs packages and runs the project's shell hook. */
const nix: Program = (call) => {
  const at = call.args.findIndex((arg) => arg === '-c' || arg === '--command');
  if (call.name === 'nix' && at < 0) return anyTool(call);
  call.unknown();
  return call.name === 'nix' ? call.run(call.args.slice(at + 1)) : runsFlag('--run --command')(call);
};

/** Sets up an environment, and runs what follows `--` in it. */
const afterDashes: Program = (call) => {
  const { afterDashes: command } = readOptions(call.args);
  if (!command) return anyTool(call);
  if (call.name !== 'mise' && !call.name.startsWith('dotenv')) call.unknown();
  return call.run(command) || UNKNOWN;
};

export const WRAPPERS: readonly [string, Program][] = [
  ...each('arch builtin exec nohup setsid busybox chronic unbuffer caffeinate', wrapper()),
  ...each('nice ionice stdbuf', wrapper('-n -c -i -o -e --adjustment')),
  ['time', measurer('-f')],
  ...each('timeout gtimeout flock taskset', wrapper('-s --signal -k --kill-after -w', 1)),
  ...each('sudo doas pkexec run0 su sudoedit', asRoot),
  ...each('env cross-env', env),
  ...each('xargs parallel', xargs),
  ...each('strace ltrace', measurer('-e -p -s -n')),
  ...each('valgrind xvfb-run', wrapper('-e -p -s -n')),
  ...each('dotenv dotenv-cli dotenvx mise op doppler aws-vault', afterDashes),
  ['direnv', (call) => (call.args[0] === 'exec' ? call.run(call.args.slice(2)) : call.unknown())],
  ['hyperfine', hyperfine],
  ...each('nix nix-shell', nix),
  ['script', runsFlag('-c --command')],
  ['tmux', tmux],
  ['command', (call) => (/^-[vV]$/.test(call.args[0] ?? '') ? undefined : wrapper()(call))],
  ['watch', (call) => call.script(readOptions(call.args, '-n --interval', true).operands.join(' '), [])],
  ['trap', (call) => call.script(readOptions(call.args, '', true).operands[0]?.replace(/^-$/, '') ?? '', [])],
];
