import { shellQuote } from '../../../engine/platform/text.ts';
import { byAction } from '../../cli/actions.ts';
import type { Command } from '../types.ts';

const PROGRAMS = ['reckoner', 'reck'];

function flagsOf({ options = {} }: Command): string[] {
  return [...Object.keys(options).flatMap((flags) => flags.match(/--[\w-]+/g) ?? []), '--json', '--verbose', '--help'];
}

/** The fixed words that a command takes first, as in `[run|last|baseline]`. */
function actionsOf({ args = '' }: Command): string[] {
  return /^[[<](\w+(?:\|[\w-]+)+)/.exec(args)?.[1]?.split('|') ?? [];
}

function bash(commands: readonly Command[]): string {
  const cases = commands.map((command) => {
    const names = [command.name, ...(command.aliases ?? [])].join('|');
    return `    ${names}) flags='${flagsOf(command).join(' ')}' actions='${actionsOf(command).join(' ')}' ;;`;
  });
  return `_reckoner() {
  local word=\${COMP_WORDS[COMP_CWORD]} flags='--plan --agent --version --help' actions=''
  case \${COMP_WORDS[1]} in
${cases.join('\n')}
  esac
  if [[ \${COMP_WORDS[COMP_CWORD-1]} == -- ]]; then COMPREPLY=($(compgen -c -- "$word"))
  elif [[ $word == -* ]]; then COMPREPLY=($(compgen -W "$flags" -- "$word"))
  elif ((COMP_CWORD == 1)); then COMPREPLY=($(compgen -W '${commands.map(({ name }) => name).join(' ')}' -- "$word"))
  elif ((COMP_CWORD == 2)); then COMPREPLY=($(compgen -W "$actions" -- "$word"))
  fi
}
complete -o default -F _reckoner ${PROGRAMS.join(' ')}`;
}

function fish(commands: readonly Command[]): string {
  const lines = commands.flatMap((command) => {
    const inside = `complete -c reckoner -n '__fish_seen_subcommand_from ${command.name}'`;
    return [
      `complete -c reckoner -f -n __fish_use_subcommand -a ${command.name} -d ${shellQuote(command.summary)}`,
      ...actionsOf(command).map((action) => `${inside} -a ${action}`),
      `${inside} ${flagsOf(command)
        .map((flag) => `-l ${flag.slice(2)}`)
        .join(' ')}`,
    ];
  });
  return [...lines, 'complete -c reck -w reckoner'].join('\n');
}

export const completions = byAction('completions', {
  bash: async ({ commands }) => ({ text: bash(commands) }),
  zsh: async ({ commands }) => ({
    text: `autoload -Uz compinit bashcompinit\n(( $+functions[compdef] )) || compinit\nbashcompinit\n${bash(commands)}`,
  }),
  fish: async ({ commands }) => ({ text: fish(commands) }),
});
