import { BY_NAME, type Call, each, type Program } from '../shell/effect.ts';
import { readOptions } from '../shell/options.ts';

const ENDS_BY_NAME = "ends every process that matches, the user's own and other agents' too";

/** Signal 0 only asks whether the process is there. */
const onlyLooks = ({ args }: Call): boolean => /^-(0|l|L|s 0|-signal[ =]0|-list)( |$)/.test(args.join(' '));

const kill: Program = (call) => {
  if (onlyLooks(call)) return;
  call.unknown();
  if (call.args.length > 1 && call.args.at(-1) === '-1') call.risk('kill', 'ends every process of the user');
  else if (call.args.some((arg) => arg.includes(BY_NAME))) call.risk('kill', ENDS_BY_NAME);
};

/** These flags choose processes by an id: their own, or that of their parent, group or session. */
const BY_ID = '-P --parent -g --pgroup -F --pidfile';

const killByName: Program = (call) => {
  if (onlyLooks(call)) return;
  call.unknown();
  const flags = call.args.filter((arg) => !/^-[A-Z]{3,}/.test(arg));
  if (call.name !== 'pkill' || !readOptions(flags, BY_ID).has(BY_ID)) call.risk('kill', ENDS_BY_NAME);
};

const listByName: Program = (call) => {
  const ids = call.name === 'ps' ? '-p --pid --ppid' : BY_ID;
  return readOptions(call.args, `${ids} -o`).has(ids) ? undefined : BY_NAME;
};

export const PROCESS_PROGRAMS: readonly [string, Program][] = [
  ['kill', kill],
  ...each('pkill killall killall5 fkill', killByName),
  ...each('pgrep pidof ps', listByName),
];
