import type { Check } from '../../languages/check.ts';
import type { Folder } from '../../languages/folder.ts';
import type { TaskRunner } from '../../languages/tool.ts';
import { merged } from './merge.ts';
import { announcedKind, COMPARES } from './purpose.ts';
import type { CheckedLanguage } from './recognise.ts';
import { type Place, type Step, stepsOfText } from './steps.ts';
import { checksOf, isOther, languageOf, neededBuilds } from './to-checks.ts';
import { ciJobs, type Job } from './workflows.ts';

/** The names under which projects keep their checks. */
const ENTRY_POINTS = [
  /^test$/,
  /^(?:typecheck|type-check|check[-:]types?|types?:check|test:types?|lint:types?|tsc|typing|mypy|pyright|phpstan|psalm)$/,
  /^(?:lint|linters?|linting|style|vet|flake8|ruff|isort|pylint)$/,
  /^(?:(?:format|fmt|prettier)[-:_]check|check[-:_](?:format|fmt))$/,
  /^check$/,
];
const UNIT_TESTS = /^(?:tests|spec|tests?[-:_]unit|unit(?:[-_]?tests?)?|tests?[-:_](?:ci|run))$/;
const BUILD = /^(?:build|compile|all)$/;
const FORMAT = /^(?:format|fmt)$/;

export const checksOfCommand = (command: string, folder: Folder, origin: string): Check[] =>
  checksOf(stepsOfText(command, { folder, env: {}, origin }));

/** The checks among a runner's scripts in a folder, by their names. */
export function checksOfRunner(runner: TaskRunner, folder: Folder): Check[] {
  const scripts = [...runner.list(folder)];
  const stepsNamed = (pattern: RegExp): Step[][] =>
    scripts.flatMap(([name, command]) =>
      pattern.test(name) ? [stepsOfText(command, { folder, env: {}, origin: command })] : [],
    );
  const named = (pattern: RegExp): Check[][] => stepsNamed(pattern).map((steps) => checksOf(steps));
  const groups = ENTRY_POINTS.flatMap(named);
  const has = (kind: string): boolean => groups.flat().some((check) => check.kind === kind);
  if (!has('test')) groups.push(...named(UNIT_TESTS).slice(0, 1));
  if (!has('format'))
    groups.push(
      named(FORMAT)
        .flat()
        .filter(({ kind }) => kind === 'format'),
    );
  if (has('typecheck')) return merged(groups);
  // A build's compiler is a check. So is a build that make runs, where no test would run it.
  const compiling = (stepsNamed(BUILD)[0] ?? []).map(
    (step): Step =>
      step.whole?.language && step.role === 'build' && !has('test') ? { ...step, role: 'typecheck' } : step,
  );
  return merged([...groups, checksOf(compiling).filter(({ kind }) => kind === 'typecheck')]);
}

/** The checks that a language's projects usually have. With `onlyInCi`, those that CI is seen to run. */
export function guessedChecks({ checking }: CheckedLanguage, folder: Folder, onlyInCi = false): Check[] {
  return checking.detection
    .guess(folder)
    .filter(({ inCi }) => inCi || !onlyInCi)
    .flatMap(({ command, because }) => checksOfCommand(command, folder, `guessed from ${because}`))
    .map((check) => ({ ...check, guessed: true }));
}

/** CI sets variables of its own, so a command that reads one would do something else here. */
function readsVariable({ text, place }: Step, inJob: string): boolean {
  const unset = [...`${place.lead} ${text}`.matchAll(/\$\{?([A-Za-z_]\w*)/g)].filter(
    ([, name = '']) => !(name in place.env) && name !== 'PWD',
  );
  return unset.some(([reference]) => inJob.includes(reference));
}

/** The steps of one command of a job. Of the programs that no language knows, only the project's own scripts count. */
function stepsInJob(text: string, place: Place): Step[] {
  const isInline = (step: Step): boolean => step.place.origin === place.origin;
  const together = stepsOfText(text, place);
  // A step's shell is CI's, so what cannot be split is searched line by line, unless it changes its folder.
  const entangled =
    together.some((step) => isInline(step) && step.text === text && !step.call) && !/\b(?:cd|pushd) /.test(text);
  const steps = entangled
    ? text
        .replace(/\\\n/g, ' ')
        .split('\n')
        .flatMap((line) => (/^\s/.test(line) ? [] : stepsOfText(line, place)))
    : together;
  return steps.map((step) => {
    const { role, call } = step;
    const isOwnScript =
      role === 'unknown' &&
      isInline(step) &&
      call?.words
        .slice(0, 2)
        .some(({ value }) => (value.includes('.') || value.includes('/') ? call.folder.read(value) : false));
    return { ...step, role: (isOwnScript && call && !COMPARES.test(call.text) && announcedKind(call)) || role };
  });
}

function readJob({ origin, commands, partial }: Job): { checks: Check[]; partial: boolean } {
  const all = commands.map(({ text, folder, env }) => stepsInJob(text, { folder, env, origin }));
  // A step for only some versions or systems is most often another spelling of one that is there already.
  const isVariant = ({ known }: Step, at: number): boolean =>
    commands[at]?.forSome === true &&
    all.some(
      (steps, other) =>
        (other < at || !commands[other]?.forSome) && steps.some((step) => known && step.known?.tool === known.tool),
    );
  const groups = all.map((steps, at) => steps.filter((step) => !isVariant(step, at)));
  const inJob = commands.map(({ text }) => text).join('\n');
  const isUnread = (step: Step): boolean => readsVariable(step, inJob) || (step.place.origin === origin && !step.call);
  // Steps of one script belong together. Of a job's other steps, a check needs only the builds whose output it reads.
  const concerns = (step: Step, other: Step): boolean => {
    const together =
      other.place.trail?.[0] !== undefined && groups.some((each) => each.includes(step) && each.includes(other));
    const caller = (each: Step): string | undefined => each.place.typedAs?.[0];
    if (other.role === 'report' || (together && caller(step) === caller(other))) return true;
    const language = languageOf(step);
    if (isOther(other) || language !== languageOf(other)) return false;
    if (language?.checking.testsAnything) return step.known !== undefined && other.known !== undefined;
    const inWorkspace = step.place.folder
      .upwards()
      .some((folder) => language?.checking.detection.members?.(folder).length);
    return (
      (other.place.origin !== origin || other.known !== undefined) && (inWorkspace || neededBuilds(step).length > 0)
    );
  };
  const checks = checksOf(
    groups.flat().filter((step) => !isUnread(step)),
    concerns,
  );
  return {
    checks: checks.map((check) =>
      check.origin === origin ? check : { ...check, origin: `${check.origin}, run by ${origin}` },
    ),
    partial: partial || groups.flat().some((step) => isUnread(step) && !isOther(step)),
  };
}

/** The checks that CI runs. `partial` says that it runs more than could be read. */
export function checksOfCi(root: Folder): { checks: Check[]; partial: boolean } {
  const jobs = ciJobs(root).map(readJob);
  return { checks: merged(jobs.map(({ checks }) => checks)), partial: jobs.some(({ partial }) => partial) };
}
