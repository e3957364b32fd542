import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { ToolCall } from '../agents/events.ts';
import { readPackageJson } from '../languages/javascript/package-json.ts';
import { excerpt } from '../platform/excerpt.ts';
import { findProgram } from '../platform/programs.ts';
import { redact } from '../platform/redact.ts';
import { oneLine, plainText } from '../platform/text.ts';
import type { Entry } from './entry.ts';
import { logMetric } from './metrics.ts';
import type { MemoryStore } from './store.ts';

/** Errors that say a command was the wrong one to give. Failing tests say nothing against the command that ran them. */
const NO_PROGRAM =
  /(?:^|: )([\w./-]+): (?:command )?not found$|command not found: ([\w./-]+)$|(?:sh|line \d+): ([\w./-]+): No such file/im;
const WRONG_COMMAND =
  /^.*(?:missing script|no rule to make target|no such (?:sub)?command|unknown command|command "[^"]+" not found|is not a \w+ command|(?:unknown|unrecognized|invalid|illegal|bad|unexpected) (?:option|argument|flag|switch)|flag provided but not defined|externally-managed-environment|python[\d.]*: no module named|unsupported url type "workspace|is configured to use|could not find `cargo.toml`|go.mod file not found|unknown file extension).*$/im;
/** These say so only of a command that is known to have failed. */
const WRONG_SETTING =
  /^.*(?:no module named|: permission denied|environment variable.*(?:not set|required|missing)|must be (?:set|run)|^usage: |no test files found|could not read package.json|is not set$).*$/im;
const BLAMES = /(?:script|target|module named|command|option|argument|flag|not defined):? +["'`‘]?([\w:./-]+)/i;
/** Takes a command to another package, where the script may well exist. */
const ELSEWHERE = /^cd | (?:-C|-w|-F|--workspaces?|--filter|--prefix|--cwd|--dir)\b/;
/** Looking around, which neither fails for good nor stands in for what did. */
const LOOKS =
  /^(?:ls|cat|head|tail|grep|rg|find|which|type|command|echo|printf|pwd|wc|sed|awk|tree|stat|file|cd|chmod|mkdir|git (?:status|log|diff|show|grep))(?: |$)|(?:^| )(?:--help|-h|--version|-V)$/;
const SHELL_WORDS = /^(?:\.|source|export|set|unset|for|if|while|time|exec|eval|command|type|pushd)$/;
const SCRIPT = /^(?:npm|pnpm|yarn|bun) run (\w[\w:.-]*)/;
const FIXES = /[:-](?:fix|write)\b/;
const INSTALLS = /(?:^| )(?:install|add|i|ci|sync)(?: |$)/;
/** What the first words of a command say that it is for. A script that is named `check` may do any of these. */
const JOBS = [
  /test|\b(?:spec|jest|mocha|ava|tape|tox)\b|(?:run|make|just|task|pnpm|yarn) check/,
  /lint|\b(?:ruff|clippy|vet|biome)\b|(?:run|make|just|task|pnpm|yarn) check/,
  /\b(?:types?|typecheck|tsc|mypy|pyright)\b|(?:run|make|just|task|pnpm|yarn|cargo) check/,
  /fmt\b|\b(?:format|prettier|black)\b/,
];
const GENERIC = new Set([
  'run',
  'exec',
  'cd',
  'npm',
  'npx',
  'pnpm',
  'yarn',
  'git',
  'go',
  'cargo',
  'make',
  'python',
  'python3',
  'node',
]);

const MAX_COMMAND = 200;
/** What works this many commands after a failure is about something else. */
const MAX_BETWEEN = 5;
/** Longer output without a failure is a program's own, whatever words it holds. */
const MAX_UNFLAGGED = 600;
const MAX_RAN = 50;

interface Attempt {
  readonly line: string;
  readonly error: string;
  age: number;
  worked?: string;
}

/** Learns from a command that failed and the one that then worked, and warns an agent that is about to repeat the first. */
export class CommandLessons {
  /** The programs that the agent has run, the latest last. */
  ran: string[] = [];
  private attempts: Attempt[] = [];
  private readonly warned = new Set<string>();

  constructor(private readonly store: MemoryStore) {}

  /** The lesson that a call is about to ignore. It stops a call once in a conversation, since things may have changed. */
  warning({ command, cwd = this.store.workspace.cwd }: ToolCall): Entry | undefined {
    if (!command) return undefined;
    const line = normal(command);
    const entry = this.lessonOn(line) ?? this.lessonOnGuess(line, cwd);
    if (entry && isMended(line, cwd, entry.symptom)) return undefined;
    if (!entry || this.warned.has(entry.id)) return undefined;
    this.warned.add(entry.id);
    return entry;
  }

  newConversation(): void {
    this.warned.clear();
  }

  async ended({ kind, command }: ToolCall, failed: boolean, output = ''): Promise<void> {
    // After an edit, what works may work because of it.
    if (kind === 'edit') this.attempts = this.attempts.filter(({ worked }) => worked);
    if (!command) return;
    const line = normal(command);
    this.ran = [...this.ran.slice(-MAX_RAN), ...line.split(/ (?:&&|;|\|\|?) /).map(programOf)];
    if (line.length > MAX_COMMAND || command.trim().includes('\n') || redact(line) !== line) return;
    const error = errorIn(plainText(output), failed);
    const looks = LOOKS.test(line.replace(/^cd \S+ && /, ''));
    if (error && (!looks || (failed && NO_PROGRAM.test(error)))) this.attempts.push({ line, error, age: 0 });
    // A program that is found by its path has worked, even if it then fails the code.
    if (failed && !error && output.trim())
      for (const attempt of this.attempts) if (isSameByPath(line, attempt)) attempt.worked ??= line;
    if (error || failed) return;

    // What works after all was never wrong.
    const disproved = (attempt: Pick<Attempt, 'line' | 'error'>): boolean => repeats(line, attempt);
    this.attempts = this.attempts.filter((attempt) => !disproved(attempt));
    for (const attempt of this.attempts) {
      const sameKind = LOOKS.test(attempt.line) === looks;
      if (!attempt.worked && attempt.age++ < MAX_BETWEEN && sameKind && standsIn(line, attempt.line))
        attempt.worked = line;
    }
    const stale = this.lessonOn(line);
    if (stale && !stale.pinned) await this.store.remove(stale);
  }

  /** Writes the turn's lessons. Only now is it known that the first command did not work later. */
  async record(): Promise<Entry[]> {
    const entries = new Map<string, Entry>();
    const taught = new Set<string>();
    for (const { line, error, worked } of this.attempts.splice(0)) {
      // Several guesses that one command answers are one lesson.
      if (!worked || taught.has(worked)) continue;
      taught.add(worked);
      const folder = this.folderOf(missingProgram(error), worked);
      const fingerprint = `command|${folder ?? missingProgram(error) ?? blamedStart({ line, error }) ?? line}`;
      if (entries.has(fingerprint)) continue;
      const others = folder ? ` The other programs in \`${folder}\` need their path too.` : '';
      const entry = await this.store.add({
        category: 'mistakes',
        source: 'command',
        fingerprint,
        advice: 'command',
        target: { kind: 'command', text: line },
        summary: `Run \`${worked}\`, not \`${line}\`.${others}`,
        symptom: excerpt(error, 200),
        resolved: true,
      });
      logMetric(this.store, { type: 'lesson', payload: { id: entry.id, repeatCount: entry.repeatCount } });
      this.warned.delete(entry.id);
      entries.set(fingerprint, entry);
    }
    return [...entries.values()];
  }

  /** The folder, such as `.venv/bin/`, of the program that worked, if the missing one is there too. */
  private folderOf(missing: string | undefined, worked: string): string | undefined {
    const folder = `${dirname(worked.split(' ')[0] ?? '')}/`;
    return missing && folder !== './' && this.isOnlyIn(folder, missing) ? folder : undefined;
  }

  /** A command that is about to fail in a new way gets the lesson that shows where its program is, or what does its job. */
  private lessonOnGuess(line: string, cwd: string): Entry | undefined {
    const [program = ''] = line.split(' ');
    const lessons = this.store.entries().filter(({ source }) => source === 'command');
    const ofFolder = lessons.find(({ fingerprint = '' }) => {
      const folder = /^command\|(\S+\/)$/.exec(fingerprint)?.[1];
      // The machine's own Python lacks the project's packages, as in `python3 -m pytest`.
      const runs = /^python[\d.]* -m (\S+)/.exec(line)?.[1] ?? program;
      return folder && this.isOnlyIn(folder, runs);
    });
    const ofJob = lessons.find(({ target }) => target && haveSameJob(line, target.text));
    return ofFolder ?? (ofJob && this.cannotRun(line, cwd) ? ofJob : undefined);
  }

  /** Whether its program, or its package script, is not there. */
  private cannotRun(line: string, cwd: string): boolean {
    const [program = ''] = line.split(' ');
    if (ELSEWHERE.test(line) || !/^[\w./-]+$/.test(program) || SHELL_WORDS.test(program)) return false;
    if (SCRIPT.test(line)) return scriptOf(line, cwd) === '';
    return program.includes('/') ? !existsSync(resolve(cwd, program)) : !findProgram(program, this.store.workspace.env);
  }

  private isOnlyIn(folder: string, program: string): boolean {
    const { project, env } = this.store.workspace;
    return (
      /^\w[\w.-]*$/.test(program) && existsSync(resolve(project.root, folder, program)) && !findProgram(program, env)
    );
  }

  private lessonOn(line: string): Entry | undefined {
    return this.store
      .entries()
      .find(
        ({ source, target, symptom = '' }) =>
          source === 'command' && target && repeats(line, { line: target.text, error: symptom }),
      );
  }
}

/** The package script that a line runs. Empty if the package has none by that name, and `undefined` if that is not known. */
function scriptOf(line: string, cwd: string): string | undefined {
  const name = SCRIPT.exec(line)?.[1];
  const manifest = name && readPackageJson(cwd);
  return manifest ? String(manifest.scripts?.[name] ?? '') : undefined;
}

/** Whether a package script that was missing has been added, or no longer runs the program that was. */
function isMended(line: string, cwd: string, error = ''): boolean {
  const script = scriptOf(line, cwd);
  const missing = missingProgram(error);
  if (!script || line.startsWith(`${missing} `)) return false;
  return missing ? !script.includes(missing) && !SCRIPT.test(script) : /missing script/i.test(error);
}

function isSameByPath(line: string, { error }: Attempt): boolean {
  const [program = ''] = line.split(' ');
  return program.includes('/') && basename(program) === missingProgram(error);
}

/** The program that an error says is not installed. */
export function missingProgram(error: string): string | undefined {
  return NO_PROGRAM.exec(error)?.slice(1).find(Boolean);
}

/** A command line up to the script, target, module or flag that its error blames. What follows makes no difference. */
export function blamedStart({ line, error }: Pick<Attempt, 'line' | 'error'>): string | undefined {
  const words = line.split(' ');
  const at = words.indexOf(BLAMES.exec(error)?.[1]?.replace(/\.$/, '') ?? '');
  return at > 0 && !ELSEWHERE.test(line) ? words.slice(0, at + 1).join(' ') : undefined;
}

function repeats(line: string, earlier: Pick<Attempt, 'line' | 'error'>): boolean {
  const missing = missingProgram(earlier.error);
  const start = blamedStart(earlier);
  return (
    line === earlier.line ||
    (start !== undefined && start === blamedStart({ line, error: earlier.error })) ||
    line.split(' && ').some((part) => missing && part.split(' ')[0] === missing && !line.includes('activate'))
  );
}

/** Without what agents add to trim a command's output. */
function normal(command: string): string {
  return oneLine(command)
    .replace(/ \| (?:head|tail)(?: [-\w]+)*$/, '')
    .replace(/ 2>&1/g, '')
    .trim();
}

function programOf(line: string): string {
  return basename(line.split(' ').find((word) => !word.includes('=')) ?? '');
}

function errorIn(output: string, failed: boolean): string | undefined {
  if (!failed && output.length > MAX_UNFLAGGED) return undefined;
  const missing = output.split('\n').find((line) => NO_PROGRAM.test(line));
  return missing ?? WRONG_COMMAND.exec(output)?.[0] ?? (failed ? WRONG_SETTING.exec(output)?.[0] : undefined);
}

/** Whether a command does the job that another was meant for: they share what they act on, or their job. */
function standsIn(line: string, failed: string): boolean {
  if (INSTALLS.test(line) !== INSTALLS.test(failed) || (FIXES.test(failed) && !FIXES.test(line))) return false;
  const wordsOf = (text: string): string[] =>
    text
      .replace(/^cd \S+ && /, '')
      .split(/[ :]/)
      .flatMap((word) => (/^[-&|]|^\W+$/.test(word) || GENERIC.has(basename(word)) ? [] : basename(word)));
  const words = wordsOf(line);
  const wanted = wordsOf(failed);
  // The error itself says to drop a flag, and takes no lesson.
  const onlyDrops = line.split(' ').every((word) => /^\W+$/.test(word) || failed.split(' ').includes(word));
  if (onlyDrops && line.split(' ')[0] === failed.split(' ')[0]) return false;
  // A file's name was mistyped.
  const [wrong = '', ...others] = failed.split(' ').filter((word) => !line.split(' ').includes(word));
  if (others.length === 0 && !failed.startsWith(wrong) && /^[^-].*\.[a-z]+$/.test(wrong)) return false;
  const akin = (a: string, b: string): boolean =>
    a === b || (a.length > 3 && b.length > 3 && (a.includes(b) || b.includes(a)));
  return wanted.some((a) => words.some((b) => akin(a, b))) || haveSameJob(line, failed);
}

function haveSameJob(...lines: readonly [string, string]): boolean {
  const starts = lines.map((line) => line.split(' ', 3).map((word) => basename(word)));
  return JOBS.some((job) => starts.every((words) => job.test(words.join(' '))));
}
