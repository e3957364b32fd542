import { basename } from 'node:path';
import { type Call, DOWNLOAD, each, type Program, UNKNOWN } from '../shell/effect.ts';
import { readOptions } from '../shell/options.ts';

const SENDS =
  '-d --data --data-binary --data-raw --data-ascii --data-urlencode --json -F --form --form-string -T --upload-file';

const SAVES = '-o --output -c --cookie-jar -D --dump-header --trace --trace-ascii --etag-save';

function save(call: Call, files: readonly string[]): string {
  for (const file of files.filter((each) => each !== '-')) {
    call.touch('replace', file);
    call.downloads.add(basename(file));
  }
  return DOWNLOAD;
}

const namesOf = (urls: readonly string[]): string[] => urls.map((url) => basename(url.replace(/[?#].*/s, '')));

/** A server on this machine is most likely the one being built. */
const isRemote = (url: string): boolean => /^https?:\/\/(?!localhost|127\.|0\.0\.0\.0|\[::1\]|\0)/.test(url);

/** A server that is being built often acts on a plain GET, and its path says so. */
const ACTS =
  /(?<![a-z])(delete|remove|create|update|add|reset|init|seed|migrate|drop|flush|clear|shutdown|restart|trigger)(?![a-z])/i;
const mayAct = (url: string): boolean => (!isRemote(url) || url.includes('?')) && ACTS.test(url);

const curl: Program = (call) => {
  const options = readOptions(call.args, `${SENDS} ${SAVES} -X --request -H --header -u -A -e -w -m -b -x -K`);
  call.touch(
    'read',
    ...options.values('-T --upload-file'),
    ...options.values(SENDS).map((data) => /^(?:\w+=)?[@<]([^;]+)/.exec(data)?.[1]),
  );
  if (options.has(SENDS) || options.values('-X --request').some((method) => !/^(GET|HEAD)$/i.test(method)))
    call.unknown();
  if (options.operands.some(mayAct) || options.has('-K --config')) call.unknown();
  if (options.values('-X --request').some((method) => /^DELETE$/i.test(method)) && options.operands.some(isRemote))
    call.risk('destroy', 'deletes something on another machine');
  const named = options.has('-O --remote-name --remote-name-all') ? namesOf(options.operands) : [];
  return save(call, [...options.values(SAVES), ...named]);
};

const wget: Program = (call) => {
  const options = readOptions(call.args, '-O --output-document -P -o -T -t -U --header --post-data --post-file');
  call.touch('read', ...options.values('--post-file'));
  if (options.has('--post-data --post-file --method') || options.operands.some(mayAct)) call.unknown();
  const given = options.values('-O --output-document');
  return save(call, given.length > 0 || options.has('--spider') ? given : namesOf(options.operands));
};

/** HTTPie and xh send a GET, unless a method, a field or piped input makes it another. */
const httpie: Program = (call) => {
  const { operands, has, values } = readOptions(call.args, '-a --auth -A --auth-type -p --print -o --output --timeout');
  const method = /^[A-Za-z]+$/.test(operands[0] ?? '') && operands.length > 1 ? operands[0] : undefined;
  const [url = '', ...items] = operands.slice(method ? 1 : 0);
  const sends = call.input !== undefined || has('--raw') || items.some((item) => /^[^:=@]*(:=|=(?!=)|@)/.test(item));
  const isRead = method ? /^(GET|HEAD|OPTIONS)$/i.test(method) : !sends;
  call.touch('read', ...items.map((item) => /^[^:=]*:?=?@([^;]+)/.exec(item)?.[1]));
  if (!has('--offline') && (!isRead || mayAct(url) || has('-d --download --session'))) call.unknown();
  return save(call, values('-o --output'));
};

/** The other machine's directory is not known, so no deletion there counts as one that undo covers. */
const ssh: Program = (call) => {
  const [, ...command] = readOptions(call.args, '-i -p -o -l -F -J -L -R -D -E -b -c -m -S -W', true).operands;
  call.unknown();
  call.script(command.join(' '), [], { chdir: UNKNOWN });
};

export const NETWORK_PROGRAMS: readonly [string, Program][] = [
  ['curl', curl],
  ['wget', wget],
  ...each('http https xh xhs', httpie),
  ['ssh', ssh],
  ...each('ssh-add ssh-agent', (call) => call.unknown()),
];
