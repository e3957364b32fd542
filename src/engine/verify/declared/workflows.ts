import type { Folder } from '../../languages/folder.ts';
import { parseYaml, valueAt } from '../../platform/documents.ts';
import { listAt, wrappedCommand } from './pre-commit.ts';

/** One step of a CI job. */
interface Command {
  readonly text: string;
  readonly folder: Folder;
  readonly env: Readonly<Record<string, string>>;
  /** It runs only on some of the matrix's versions or systems. */
  readonly forSome?: boolean;
}

export interface Job {
  readonly origin: string;
  readonly commands: readonly Command[];
  /** It runs more than could be read, as through a workflow in another repository. */
  readonly partial: boolean;
}

type Values = Readonly<Record<string, unknown>>;

const WORKFLOWS = '.github/workflows';
/** Stands for an expression that only CI can work out. Commands with a variable that is not set are not taken. */
const UNKNOWN = '$ONLY_IN_CI';
const NO_GATE =
  /release|publish|deploy|(?<![a-z])(?:docs?|pages)(?![a-z])|bench|fuzz|nightly|codeql|autofix|miri|msrv|minimal|sanitiz|valgrind|wasm|cross|docker|e2e|canary|downstream/i;
const ELSEWHERE = /windows|macos|nightly|beta/i;
const NOT_NOW =
  /(?:==|(?<!!)contains\(|(?<!!)startsWith\()[^&|]*(?:windows|macos|nightly|beta|refs\/tags|schedule|release)|!= *'(?:Linux|ubuntu)|failure\(\)|^false$/i;
/** These describe CI's machine and accounts. Here they would point at nothing, or at the user's own. */
const MACHINE_VARIABLE =
  /TOKEN|SECRET|PASSWORD|KEY$|HOST$|PORT$|^PATH$|HOME$|_DIR$|COLOR|TOOLCHAIN|WRAPPER|VERSION$|INCREMENTAL|BACKTRACE|^(?:PIP_|UV_|PG|DB_|DATABASE|POSTGRES|MYSQL|CI$|CC$|CXX$|GOOS|GOARCH)/;
const MAX_VARIANTS = 12;

const tableAt = (document: unknown, ...keys: string[]): Values => {
  const value = valueAt(document, ...keys);
  return typeof value === 'object' && value && !Array.isArray(value) ? (value as Values) : {};
};

function runsOnChanges(workflow: unknown): boolean {
  const events = [...listAt(workflow, 'on'), ...Object.keys(tableAt(workflow, 'on'))];
  const push = tableAt(workflow, 'on', 'push');
  const onPush = events.includes('push') && !(push.tags && !push.branches);
  return onPush || events.some((event) => event === 'pull_request' || event === 'merge_group');
}

/** One set of matrix values for each package or task that it names. Versions and systems are not this machine's to vary. */
function variantsOf(job: unknown): Values[] {
  const { include, exclude: _exclude, ...axes } = tableAt(job, 'strategy', 'matrix');
  const isPlatform = (key: string, value: unknown): boolean =>
    /^(?:os|platform|runner|rust|toolchain|compiler|shard|target|arch)|version/i.test(key) ||
    /^\d/.test(String(value)) ||
    Object.entries(tableAt(value)).some(([inner, each]) => isPlatform(inner, each));
  const rows =
    Object.keys(axes).length === 0 ? [include ?? []].flat().filter((row) => !ELSEWHERE.test(JSON.stringify(row))) : [];
  const first = Object.entries(tableAt(rows[0])).map(([key, value]) => [key, isPlatform(key, value) ? UNKNOWN : value]);
  let variants: Values[] = [Object.fromEntries(first)];
  for (const [key, listed] of Object.entries(axes)) {
    const values = Array.isArray(listed) && !listed.some((value) => isPlatform(key, value)) ? listed : [UNKNOWN];
    variants = variants
      .flatMap((variant) => values.map((value) => ({ ...variant, [key]: value })))
      .slice(0, MAX_VARIANTS);
  }
  return variants;
}

function filled(text: unknown, context: Values): string {
  return String(text).replace(/\$\{\{((?:(?!\$\{\{).)*?)\}\}/g, (_all, inner: string) => {
    const expression = inner.trim();
    if (expression === 'github.workspace') return '.';
    const value = /^[\w.-]+$/.test(expression) ? valueAt(context, ...expression.split('.')) : undefined;
    return value === undefined || typeof value === 'object' || String(value).includes('$') ? UNKNOWN : String(value);
  });
}

function portable(env: Values, context: Values): Record<string, string> {
  const all = Object.entries(env).map(([name, value]) => [name, filled(value ?? '', context)] as const);
  return Object.fromEntries(
    all.filter(([name, value]) => /^\w+$/.test(name) && !MACHINE_VARIABLE.test(name) && !/\$|:\/\/|^\//.test(value)),
  );
}

/** A variable that the workflow's own expressions read, and no shell of it, is a constant such as a version. */
function withoutConstants(env: Values, workflow: unknown): Values {
  const text = JSON.stringify(workflow);
  const isConstant = (name: string): boolean =>
    text.includes(`env.${name} `) && !text.includes(`$${name}`) && !text.includes(`\${${name}`);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isConstant(name)));
}

function textOfStep(step: unknown): string | undefined {
  const { run, uses, shell = 'sh' } = tableAt(step);
  if (run) return /^(?:ba)?sh\b/.test(String(shell)) ? String(run) : undefined;
  const action = String(uses).replace(/@.*/, '');
  if (/^(?:pre-commit\/action|j178\/prek-action)$/.test(action)) return 'pre-commit run';
  const { command, args } = tableAt(step, 'with');
  return wrappedCommand(action, [command, args].filter(Boolean).join(' '));
}

function readJob(root: Folder, workflow: unknown, job: unknown, origin: string): Job {
  const steps = listAt(job, 'steps');
  const skipped = (each: unknown): boolean =>
    valueAt(each, 'continue-on-error') === true || NOT_NOW.test(String(valueAt(each, 'if')));
  const onNightly = steps.some((step) => /@nightly|"toolchain":"nightly/.test(JSON.stringify(step)));
  if (skipped(job) || onNightly || /^(?:windows|macos)/i.test(String(valueAt(job, 'runs-on'))))
    return { origin, commands: [], partial: false };
  const commands = variantsOf(job).flatMap((matrix) =>
    steps.flatMap((step) => {
      const env = { ...tableAt(workflow, 'env'), ...tableAt(job, 'env'), ...tableAt(step, 'env') };
      const context = { matrix, env };
      const settings = [
        step,
        valueAt(step, 'with'),
        ...[job, workflow].map((each) => valueAt(each, 'defaults', 'run')),
      ];
      const directory = settings.map((each) => valueAt(each, 'working-directory')).find(Boolean) ?? '.';
      const [text, folder] = [textOfStep(step), root.resolve(filled(directory, context))];
      // The variables of a job with services lead to those services.
      const own = valueAt(job, 'services') ? {} : portable(withoutConstants(env, workflow), context);
      const keys = [...String(valueAt(step, 'if')).matchAll(/matrix\.([\w-]+)/g)];
      const forSome = keys.some(([, key = '']) => (matrix[key] ?? UNKNOWN) === UNKNOWN);
      return text && folder && !skipped(step) ? { text: filled(text, context), folder, env: own, forSome } : [];
    }),
  );
  const hidden = steps.some((step) => /lint|test(?!-re)/.test(String(valueAt(step, 'uses'))) && !textOfStep(step));
  return { origin, commands, partial: hidden || valueAt(job, 'uses') !== undefined };
}

function jobsOfWorkflow(root: Folder, file: string, called = false): Job[] {
  const workflow = parseYaml(root.readDeclared(file));
  if (!called && !runsOnChanges(workflow)) return [];
  return Object.entries(tableAt(workflow, 'jobs')).flatMap(([name, job]) => {
    if (NO_GATE.test(name) && !/^(?:test|lint|check|ci)s?[-_]and/.test(name)) return [];
    const local = /^\.\/(.*)/.exec(String(valueAt(job, 'uses')))?.[1];
    return local && !called ? jobsOfWorkflow(root, local, true) : readJob(root, workflow, job, `${file} ${name}`);
  });
}

function gitlabJobs(root: Folder): Job[] {
  const file = '.gitlab-ci.yml';
  const config = tableAt(parseYaml(root.readDeclared(file)));
  return Object.entries(config).flatMap(([name, job]) => {
    const { allow_failure: optional, when, stage, services = config.services } = tableAt(job);
    if (name.startsWith('.') || optional || when === 'manual' || NO_GATE.test(`${name} ${stage}`)) return [];
    const env = services ? {} : portable({ ...tableAt(config, 'variables'), ...tableAt(job, 'variables') }, {});
    const text = listAt(job, 'script').flat().join('\n');
    return {
      origin: `${file} ${name}`,
      commands: [{ text, folder: root, env }],
      partial: 'include' in config || 'extends' in tableAt(job),
    };
  });
}

/** The jobs that CI runs on each change and that must pass, as far as they can run on this machine. */
export function ciJobs(root: Folder): Job[] {
  const isGate = (name: string): boolean =>
    !NO_GATE.test(name) || (/\b(?:ci|tests?)\b/.test(name) && /release|publish|deploy/.test(name));
  const files = root.at(WORKFLOWS).names.filter((name) => /\.ya?ml$/.test(name) && isGate(name));
  // The main workflow comes first, since the first of two equal checks is kept.
  const rank = (name: string): number => (/^(?:ci|tests?|main|build)\./.test(name) ? 0 : 1);
  const ordered = files.toSorted((a, b) => rank(a) - rank(b) || a.localeCompare(b));
  return [...ordered.flatMap((name) => jobsOfWorkflow(root, `${WORKFLOWS}/${name}`)), ...gitlabJobs(root)];
}
