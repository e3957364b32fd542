import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import type { Argv } from '../process.ts';
import type { Enclosure } from './enclosure.ts';
import { temporaryRoots } from './temporary.ts';

const SANDBOX_EXEC = '/usr/bin/sandbox-exec';

/** The rules that name no path of the command's. The last rule that matches wins, so the order here is the policy. */
const COMMON_RULES = [
  '(version 1) (allow default) (deny file-write*)',
  '(allow file-write* (subpath "/dev"))',
  // Each of these would start a program outside the sandbox.
  '(deny appleevent-send) (deny lsopen) (deny job-creation)',
  '(deny signal) (allow signal (target same-sandbox))',
  // Connecting to a socket is a matter of the network, whatever the rules say of its file.
  '(deny network-outbound (remote unix-socket))',
  '(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))',
  // Where the Keychain is open for the agent's own login, this would fetch git's from it.
  '(deny process-exec (regex #"/git-credential-(osxkeychain|manager)$"))',
];

/** A system service could reach the network or change something for it. This one only tells the names of users. */
const OFFLINE_RULES = [
  '(deny network*) (deny mach-lookup) (deny user-preference-write)',
  '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
];

/** The sockets that ssh-agent, tmux, podman and an editor's git keep in temporary space. */
const SERVICE_SOCKETS = '/(ssh-|com\\.apple\\.launchd\\.|tmux-|podman|vscode-)';

export const SEATBELT: Argv = [SANDBOX_EXEC, '-p', COMMON_RULES.join('\n')];

/**
 * Paths are passed as parameters and never enter the profile's text. Seatbelt cannot replace a directory, so temporary
 * space is the shared one.
 */
export function inSeatbelt(enclosure: Enclosure): Argv {
  const { readable, writable, hidden, agentState } = enclosure;
  const parameters: string[] = [];
  const filters = (kind: 'subpath' | 'prefix', paths: readonly string[]): string[] =>
    paths.map((path) => `(${kind} (param "PATH_${parameters.push(path) - 1}"))`);
  const files = (action: string, paths: readonly string[]): string[] =>
    filters('subpath', paths).map((filter) => `(${action} ${filter})`);
  const sockets = (action: string, paths: readonly string[]): string[] =>
    filters('subpath', paths).map((filter) => `(${action} network-outbound (remote unix-socket ${filter}))`);
  const temporary = realpathSync(tmpdir());
  // Beside the user's temporary folder, T, is C, where compilers and the Keychain's own library keep their caches.
  const caches = temporary.replace(/(?<=^\/private\/var\/folders\/.*)\/T$/, '/C');
  // An agent locks and replaces its state through files beside it, such as .claude.lock and .claude.json.tmp.
  const siblings = agentState.map((path) => `${path}.`);
  const profile = [
    ...COMMON_RULES,
    ...files('allow file-write*', enclosure.sparesTemporary ? [] : [...new Set([...temporaryRoots(), caches])]),
    ...sockets('allow', [temporary]),
    `(deny network-outbound (remote unix-socket (path-regex #"${SERVICE_SOCKETS}")))`,
    ...files('deny file-write*', readable),
    ...files('allow file-write*', writable),
    ...filters('prefix', siblings).map((filter) => `(allow file-write* ${filter})`),
    ...sockets('allow', writable),
    ...files('deny file-write*', enclosure.protected),
    ...sockets('deny', hidden),
    ...files('deny file-read* file-write*', hidden),
    ...(enclosure.offline ? OFFLINE_RULES : []),
  ];
  const definitions = parameters.flatMap((path, at) => ['-D', `PATH_${at}=${path}`]);
  return [SANDBOX_EXEC, '-p', profile.join('\n'), ...definitions, '--', ...enclosure.command];
}
