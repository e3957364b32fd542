import { resolve } from 'node:path';
import { statOf } from '../../platform/files.ts';
import { type Call, UNKNOWN } from '../shell/effect.ts';

// Of a tool that is not known, only words count that no common tool uses for a change. That leaves out `lint` and
// `format`, which often fix, and `report`, `verify` and `check`.

/** The verbs of these are all known, or are names that a project chose, or are what they act on. */
const NO_CONVENTION =
  /^(npm|pnpm|yarn|bun|deno|cargo|go|dotnet|docker|kubectl|helm|terraform|tofu|aws|gcloud|az|gh|cdk|cdktf|sls|serverless|sst|g?make|just|task|rake|mix|gradlew?|mvnw?|sbt|ant|bazel|ninja|tox|nox|invoke|mage|turbo|nx|gulp|grunt|composer|java|virtualenv|venv|code|open|pytest|vitest|jest|shutdown|halt|poweroff|reboot|run-[sp]|npm-run-all|concurrently)$|^(create|mk)/;

/** For the tools that have such names, `version` makes a release. */
const RELEASES =
  /release|version|bump|change|publish|workspace|mono|ship|^(lerna|rush|melos|auto|knope|beachball|multi)/;

/** These are queries as a tool's first word. */
const QUERY = /^(list|ls|status|show|info|describe|inspect|help|whoami|search|logs|outdated)$/;

/** These are also after a noun, as in `jupyter kernelspec list`. */
const QUERY_OF_NOUN = /^(list|ls|status|show|describe|inspect)$/;

/** A word that is, or starts with, one of these is no noun. */
const CHANGE =
  /^(run|exec|x|new|init|create|add|install|i|use|set|delete|del|remove|rm|un[a-z]+|drop|build|generate|gen|g|make|start|stop|restart|send|push|pull|publish|deploy|update|upgrade|import|export|load|save|rename|edit|write|apply|sync|test|clean|clear|flush|purge|prune|reset|kill|destroy|enable|disable|put|post|copy|cp|move|mv|link|switch|checkout|clone|fix|format|fmt|migrate|scaffold|tag|mark|open|close|serve|watch|up|down|--)([:_-]|$)/;

/** A flag by whose name the tool saves or changes something. */
export const KEEPS_OUTPUT =
  / (-[owuf]|--?(out|save|write|update|force|fix|in-?place|auto|cache|dest|report|delete|prune|clean|set)\S*)(?![ =](json|yaml|wide|table|text)\b)(=| |$)/;

/** Whether a tool that is not known is asked in words that, by convention, only read: `ollama list`, `act -h`. */
export function readsByConvention({ cwd }: Call, [program = '', ...words]: readonly string[]): boolean {
  // A word that names a file is what the tool acts on, as in `del-cli logs`.
  const isFile = (word: string): boolean => !cwd || Boolean(statOf(resolve(cwd, word)));
  const line = ` ${words.join(' ')}`;
  if (NO_CONVENTION.test(program) || `${program}${line}`.includes(UNKNOWN) || words.includes('--')) return false;
  if (/^ (-h|-V|-version|-help|--list)$/.test(line)) return true;
  if (/^ version( --(short|json|client|verbose))?$/.test(line)) return !RELEASES.test(program) && !isFile('version');
  const [first = '', second = ''] = words;
  if (/^( [a-z][\w:-]*){1,3} --help$/.test(line)) return !/^(run|exec|x)$/.test(first);
  const verb = QUERY.test(first) ? first : /^[a-z][\w-]*$/.test(first) && QUERY_OF_NOUN.test(second) && second;
  if (!verb || isFile(first) || isFile(verb)) return false;
  return !KEEPS_OUTPUT.test(line) && !CHANGE.test(first) && !CHANGE.test(second);
}
