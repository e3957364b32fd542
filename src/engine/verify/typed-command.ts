import { basename, join, resolve } from 'node:path';
import type { Check } from '../languages/check.ts';
import { anyLanguage, openFolder } from '../languages/registry.ts';
import type { Env } from '../platform/process.ts';
import { findProgram } from '../platform/programs.ts';
import { realPath } from '../platform/real-path.ts';
import { shellWords } from '../platform/shell-words.ts';
import type { Workspace } from '../platform/workspace.ts';

/** One plain command, so that the line's exit status is that command's. */
interface Typed {
  readonly directory: string;
  readonly variables: Env;
  readonly words: readonly string[];
  /** It is started in a way that finds the project's own programs first, as a check is. */
  readonly launched: boolean;
}

const LINE = /^\s*(?:(cd [^&]+)&&)?\s*((?:\w+=[\w./:,@+=-]* +)*)(.*?)(?:\s+2>&1)?\s*$/s;
const OWN_LAUNCHER = anyLanguage(({ ownLauncher }) => ownLauncher);
/** What changes only how much a test runner prints. */
const VERBOSITY = /^(?:-v+|-q+|--verbose|--quiet|--tb=\w+|--(?:no-)?colou?r)$/;

function readLine(line: string, cwd: string): Typed | undefined {
  const [, place, assignments = '', command = ''] = LINE.exec(line) ?? [];
  const target = place ? shellWords(place.trim())?.[1] : '.';
  const words = shellWords(command.replace(OWN_LAUNCHER, ''));
  if (!words || !target) return undefined;
  const variables = Object.fromEntries(
    [...assignments.matchAll(/(\w+)=(\S*)/g)].map(([, name, value]) => [name, value]),
  );
  return { directory: resolve(cwd, target), variables, words, launched: OWN_LAUNCHER.test(command) };
}

/** Whether it has the check's variables, and adds none that a check would lack. */
function hasVariables({ variables }: Typed, check: Check, env: Env): boolean {
  const wanted: Env = { ...env, CI: 'true', ...check.env };
  const given = { ...env, ...variables };
  return [...Object.keys(check.env ?? {}), ...Object.keys(variables)].every((name) => given[name] === wanted[name]);
}

/** Whether a line that is typed in `cwd` runs all of the check, in its directory, with its programs and variables. */
export function runsCheck(line: string, cwd: string, check: Check, { project, env }: Workspace): boolean {
  const typed = readLine(line, cwd);
  if (!typed || check.lenient || check.prints || !hasVariables(typed, check, env)) return false;
  const { directory = '', declaredAs = [], prepare = [] } = check;
  const home = join(project.root, directory);
  if (realPath(typed.directory) !== realPath(home)) return false;

  const essence = ([program = '', ...args]: readonly string[]): string =>
    [basename(program), ...args.filter((word) => check.kind !== 'test' || !VERBOSITY.test(word))].join('\0');
  const forms = (prepare.length > 0 ? declaredAs : [...declaredAs, check.command]).map(shellWords);
  // A check finds the project's own programs first, and the agent's shell may not.
  const own = { ...env, PATH: openFolder(project.root, env, directory).searchPath() };
  const locate = ([program = '']: readonly string[], where: Env): string | undefined =>
    program.includes('/') ? resolve(home, program) : findProgram(program, where);
  const started = locate(typed.words, typed.launched ? own : env);
  return forms.some((form) => form && essence(form) === essence(typed.words) && locate(form, own) === started);
}
