import { posix } from 'node:path';
import type { Check, CheckKind, Missing } from '../../languages/check.ts';
import { definitionOf, readOnly, withFlags } from '../../languages/definition.ts';
import type { Folder } from '../../languages/folder.ts';
import { anyLanguage, CHECKED_LANGUAGES } from '../../languages/registry.ts';
import type { Form } from '../../languages/tool.ts';
import { literalPattern, shellQuote } from '../../platform/text.ts';
import { HOOK } from './pre-commit.ts';
import { onlyReports } from './purpose.ts';
import type { CheckedLanguage } from './recognise.ts';
import { isCheck, type Place, type Step, stepsOfScript } from './steps.ts';

const NAMES: Record<CheckKind, string> = { test: 'tests', typecheck: 'typecheck', lint: 'lint', format: 'format' };

/** A step as a command of its own, to run from the folder and with the variables of the check at `from`. */
function commandFor({ text, place: { folder, env } }: Step, from: Place): string {
  const path = posix.relative(`/${from.folder.directory}`, `/${folder.directory}`);
  const variables = Object.entries(env).filter(([name, value]) => from.env[name] !== value);
  const programs = path ? folder.programFolders.filter((each) => folder.exists(each)) : [];
  const settings = [
    ...variables.map(([name, value]) => `${name}=${shellQuote(value)}`),
    ...programs.map((each) => `PATH="$PWD/${each}:$PATH"`),
  ];
  const before = [path && `cd ${shellQuote(path)}`, settings.length > 0 && `export ${settings.join(' ')}`].filter(
    Boolean,
  );
  return before.length > 0 ? `(${[...before, text].join(' && ')})` : text;
}

function formOf({ known, call }: Step, builds: readonly string[] = []): Form | undefined {
  return known?.tool.form && call ? known.tool.form({ ...call, builds }) : {};
}

const isBuild = (step: Step): boolean =>
  step.role === 'build' || (step.role === 'typecheck' && formOf(step)?.emits === true);
export const isOther = ({ role }: Step): boolean => role === 'other' || role === 'unknown';
const rewrites = ({ role, text }: Step): boolean => (role === 'format' ? !onlyReports(text) : readOnly(text) !== text);

export function languageOf({ known, whole, place }: Step): CheckedLanguage | undefined {
  return (
    known?.language ?? whole?.language ?? CHECKED_LANGUAGES.find(({ checking }) => place.folder.has(checking.manifest))
  );
}

/** The builds that a step's language knows the tests of its folder to need. */
export function neededBuilds(step: Step): Step[] {
  const { folder, env, origin } = step.place;
  const scripts = languageOf(step)?.checking.detection.builds?.(folder) ?? [];
  return scripts.flatMap((script) => stepsOfScript(script, { folder, env, origin })).filter(isBuild);
}

function missingFor(command: string, folder: Folder, language?: CheckedLanguage): Missing | undefined {
  const program = /^[\w./+-]+(?= |$)/.exec(command)?.[0];
  if (!program || (program.includes('/') ? folder.exists(program) : folder.installed(program))) return undefined;
  const what = posix.basename(program);
  return language?.checking.detection.missing?.(what, folder) ?? { what };
}

/** A known tool is no evidence for the sources of another language. What make and CMake run may test anything. */
function coverage({ known, text, place }: Step, kind: CheckKind): string | undefined {
  const leftOut = CHECKED_LANGUAGES.flatMap(({ checking }) => checking.leavesOut?.(text, place.folder) ?? []);
  if (leftOut.length > 0) return `^(?!(?:${leftOut.map(literalPattern).join('|')})$)`;
  if (!known || known.language.checking.testsAnything) return undefined;
  const { source } = known.language.checking;
  if (kind !== 'test') return source.source;
  return `^(?!.*(?:${anyLanguage((other) => (other.source === source ? undefined : other.source)).source}))`;
}

/** The step's command in all its forms, behind the launchers that it was started through. */
function commandForms(step: Step, form: Form, report: Step | undefined): Form {
  const { call, role, text, place } = step;
  const { lead = '', measured, script } = place;
  const { narrow, rerun, write, flags } = form;
  const shared = lead ? `${lead}sh -c ${shellQuote(text)}` : text;
  const command = call ? lead + (form.command ?? (role === 'test' ? call.text : readOnly(call.text))) : shared;
  // A formatter that the project lets rewrite files fails nothing, but for a hook, which fails when it rewrites.
  const onlyWrites = role === 'format' && call && script !== HOOK && rewrites(step);
  const hasThreshold = measured && /--(?:100|check-coverage|lines)/.test(lead);
  const forms: Form = {
    command: onlyWrites ? '' : command,
    narrow: narrow && !measured ? { ...narrow, command: lead + narrow.command } : undefined,
    rerun: rerun && !hasThreshold ? { ...rerun, command: lead + rerun.command } : undefined,
    write: write && lead + write,
  };
  if (!report || !measured) return forms;
  const flagged = (each: string): string => withFlags(each, flags);
  const again = forms.rerun && { ...forms.rerun, command: flagged(forms.rerun.command) };
  return { ...forms, command: `${flagged(command)} && ${report.text}`, flags: undefined, rerun: again };
}

/** The builds and the other steps that go with a test or a compiler. */
function surroundings(step: Step, kind: CheckKind, form: Form, before: readonly Step[], after: readonly Step[]): Form {
  if (kind !== 'test' && kind !== 'typecheck') return {};
  const commands = (steps: readonly Step[]): string[] => [
    ...new Set(steps.map((each) => commandFor(each, step.place))),
  ];
  const builds = before.some(isBuild) || kind !== 'test' ? before.filter(isBuild) : neededBuilds(step);
  const prepare = form.prepare ?? commands(builds);
  // What precedes a later test is that test's set-up.
  const teardown = after.slice(after.findLastIndex(({ role }) => role === 'test') + 1).filter(isOther);
  const steps = kind === 'test' ? commands([...before.filter(isOther), ...teardown]) : [];
  const whole = [...new Set([...commands(before.filter((each) => isBuild(each) || isOther(each))), ...prepare])];
  return {
    ...(prepare.length > 0 && { prepare }),
    ...(prepare.length > 0 && !form.prepare && { writes: true }),
    // Nothing is known of such a program, so it may well need what was left out.
    ...(kind === 'test' && !step.known && before.some(isOther) && { guessed: true }),
    ...(steps.length > 0 && { leftOut: { steps, setUp: whole, teardown: commands(teardown) } }),
  };
}

/** All that an approval of the check has to cover besides its command. */
export function describeParts(
  { env = {}, prepare = [], leftOut, command = '' }: Partial<Check>,
  folder: Folder,
): string | undefined {
  const others = leftOut?.steps ?? [];
  const lines = [
    ...Object.entries(env).map(([name, value]) => `with: ${name}=${value}`),
    ...prepare.map((each) => `first: ${each}`),
    ...others.map((each) => `other step: ${each}`),
    definitionOf([...prepare, command, ...others].join('\n'), folder),
  ];
  return lines.filter(Boolean).join('\n') || undefined;
}

function checkOf(
  step: Step,
  before: readonly Step[],
  after: readonly Step[],
  typedAs: readonly string[],
): Check | undefined {
  const { place, known, whole, role } = step;
  const { folder, env, origin, scope } = place;
  const given = formOf(
    step,
    before.filter(isBuild).map(({ text }) => text),
  );
  if (!given || !isCheck(role)) return undefined;
  const { emits: _emits, ...form } = given;
  const [kind, language] = [form.kind ?? role, languageOf(step)];
  const { command = '', ...forms } = commandForms(
    step,
    form,
    after.find((each) => each.role === 'report' && formOf(each)),
  );
  if (!command && !forms.write) return undefined;
  const check: Check = {
    name: known?.name ?? NAMES[kind],
    kind,
    language: language?.name,
    origin,
    reads: kind === 'test' ? undefined : known?.language.checking.detection.reads,
    covers: coverage(step, kind),
    writes: whole?.writes || undefined,
    ...form,
    ...forms,
    ...surroundings(step, kind, form, before, after),
    command,
    scope,
    declaredAs: [...new Set(typedAs)],
    ...(folder.directory && { directory: folder.directory }),
    ...(Object.keys(env).length > 0 && { env }),
    ...(whole?.unrecognised.length && { unrecognised: whole.unrecognised }),
  };
  // A build may yet make a program that is named by its path.
  const missing = check.prepare && /^\S*\//.test(command) ? undefined : missingFor(command, folder, language);
  return { ...check, missing, definition: describeParts(check, folder) };
}

/** A check for each step that is one. `concerns` chooses which of the other steps go with it. */
export function checksOf(steps: readonly Step[], concerns: (step: Step, other: Step) => boolean = () => true): Check[] {
  // A command line that also does something else must not pass for the check.
  const impure = new Set(steps.flatMap((step) => (isOther(step) || rewrites(step) ? (step.place.typedAs ?? []) : [])));
  return steps.flatMap((step, at) => {
    if (!isCheck(step.role)) return [];
    const around = (others: Step[]): Step[] => others.filter((other) => concerns(step, other));
    const { typedAs = [], env } = step.place;
    const itself = Object.keys(env).length > 0 || rewrites(step) ? [] : [step.text];
    const typed = [...typedAs.filter((line) => !impure.has(line)), ...itself];
    return checkOf(step, around(steps.slice(0, at)), around(steps.slice(at + 1)), typed) ?? [];
  });
}
