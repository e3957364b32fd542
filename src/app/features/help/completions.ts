import { byAction } from '../../cli/actions.ts';
import { candidatesFor } from './candidates.ts';

// Each shell only asks Reckoner what may come next, so a script that was saved once stays right after an upgrade.

const BASH = `_reckoner() {
  local IFS=$'\\n'
  if [[ \${COMP_WORDS[COMP_CWORD-1]} == -- ]]; then COMPREPLY=($(compgen -c -- "\${COMP_WORDS[COMP_CWORD]}"))
  else COMPREPLY=($(command reckoner completions for -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f 1))
  fi
}
complete -o default -F _reckoner reckoner reck`;

const ZSH = `(( $+functions[compdef] )) || { autoload -Uz compinit; compinit; }
_reckoner() {
  local -a found
  if [[ \${words[CURRENT-1]} == -- ]]; then _command_names -e; return; fi
  found=(\${(f)"$(command reckoner completions for -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found/$'\\t'/:}")
  _describe reckoner found || _files
}
compdef _reckoner reckoner reck`;

const FISH = `function __reckoner_complete
  set -l words (commandline -opc)[2..]
  set -l word (commandline -ct)
  if test "$words[-1]" = --
    __fish_complete_command
  else
    command reckoner completions for -- $words "$word" 2>/dev/null | string match -e ''; or __fish_complete_path "$word"
  end
end
complete -c reckoner -f -a '(__reckoner_complete)'
complete -c reck -w reckoner`;

export const completions = byAction('completions', {
  bash: async () => ({ text: BASH }),
  zsh: async () => ({ text: ZSH }),
  fish: async () => ({ text: FISH }),
  for: async ({ workspace, commands, agent: words = [''] }) => {
    const found = await candidatesFor(words, commands, workspace);
    return { text: found.map((candidate) => candidate.join('\t')).join('\n') };
  },
});
