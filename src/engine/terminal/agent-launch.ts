import type { Argv, Env } from '../platform/process.ts';

/**
 * The kernel ignores Ctrl+Z for a process with no shell above it, and an agent that has put its screen away would
 * then wait for ever. So the agent is the one job of this script, which passes a stop on to us and stops as well.
 * (Where the shell does not notice the stop, `AgentPty` does.)
 * bash finds its terminal through stderr, and breaks out of a loop when a job stops.
 */
const JOB_CONTROL = `set -m
[ -n "$BASH_VERSION" ] || exec 2>/dev/null
follow() {
  read -r job <"$0" && kill -0 "$job" 2>/dev/null || exit "$1"
  echo
  kill -TSTP "$PPID"
  kill -STOP $$
  fg >/dev/null
  follow $?
}
/bin/sh -c 'echo $$ >"$0"; exec "$@" 2>&1' "$0" "$@"
follow $?`;

/** Variables that a shell drops or changes on the way. */
const SHELL_OWNED = /^(?:PS[124]|IFS|OLDPWD|SHLVL)$|\W/;

/** By these, agents take it that they can draw images. */
const IMAGE_VARIABLES = /^(?:KITTY_WINDOW_ID|GHOSTTY_RESOURCES_DIR|WEZTERM_PANE|ITERM_SESSION_ID|WARP_SESSION_ID)$/;
const IMAGE_TERMINALS = /kitty|ghostty|wezterm|iterm|warp/i;

function isTrueInside([name, value = '']: [string, string | undefined]): boolean {
  if (name === 'TERM_PROGRAM' || name === 'LC_TERMINAL') return !IMAGE_TERMINALS.test(value);
  return name !== 'COLUMNS' && name !== 'LINES' && !IMAGE_VARIABLES.test(name);
}

/** The arguments and environment for a `/bin/sh` that runs the agent, which writes its process id to `pidFile`. */
export function shellLaunch(command: Argv, env: Env, pidFile: string): { args: string[]; env: string[] } {
  const variables = Object.entries(env).filter((entry) => entry[1] !== undefined && isTrueInside(entry));
  const restored = variables.filter(([name]) => SHELL_OWNED.test(name)).map((entry) => entry.join('='));
  const prefix = restored.length > 0 && !command[0].includes('=') ? ['/usr/bin/env', ...restored] : [];
  return { args: ['-c', JOB_CONTROL, pidFile, ...prefix, ...command], env: variables.map((entry) => entry.join('=')) };
}
