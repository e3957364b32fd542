import { redact } from '../../platform/redact.ts';
import { count, oneLine } from '../../platform/text.ts';
import type { SessionEvent } from '../../session/events.ts';
import type { HeadlessResult, Session } from '../../session/session.ts';
import { describeFailure, describeVerdict } from '../../verify/describe.ts';
import type { TaskStart } from '../../verify/turn-checks.ts';
import type { CheckResult, Verdict } from '../../verify/types.ts';
import { mayOpenPullRequest } from '../../verify/verdict.ts';
import type { Checked } from '../state/documents.ts';
import { outwaiting } from './agent-waits.ts';
import { summarise } from './description.ts';
import type { Meter } from './meter.ts';
import { modelFor } from './models.ts';
import type { TaskRun } from './task-run.ts';

const MAX_LOGGED_FAILURES = 100;

function logResults({ log, task }: TaskRun, results: readonly CheckResult[]): void {
  const round = task.fixRounds;
  for (const { check, status, exitCode, durationMs, failures, findings } of results) {
    for (const { level, ...finding } of findings ?? []) {
      log.row('linter', level, `${finding.file}: ${finding.rule}: ${finding.message}`, { ...finding, round });
    }
    if (findings && status !== 'broken') continue;
    log.row('toolchain', status === 'passed' ? 'info' : 'warning', `${check.name}: ${status}`, {
      ...{ phase: check.kind, language: check.language, command: check.command, round },
      ...{ status: status === 'passed' ? 'PASS' : 'FAIL', exit_code: exitCode, duration_ms: Math.round(durationMs) },
      failures: failures.slice(0, MAX_LOGGED_FAILURES).map(describeFailure),
    });
  }
}

/** Writes what the session does to the task's logs, and passes it on. */
export function recordEvent(run: TaskRun, event: SessionEvent): void {
  const { log } = run;
  const { type } = event;
  if (type === 'verify-end' && event.verdict) {
    logResults(run, event.verdict.results);
    log.row('events', 'info', describeVerdict(event.verdict), { type, status: event.verdict.status });
  } else if (type === 'feedback') {
    const round = run.task.fixRounds + 1;
    run.update({ fixRounds: round });
    log.text(`fix-iteration-${round}.md`, `${event.text}\n`);
    log.row('events', 'info', `fix round ${round}`, { type, round });
  } else if (type === 'lesson') {
    const { summary, fingerprint, repeatCount, resolved } = event.entry;
    log.row('events', 'info', `lesson: ${summary}`, { type, fingerprint, repeatCount, resolved });
  } else if (type === 'tool-start') {
    const { name, command, paths } = event.call;
    log.row('events', 'debug', `${name} ${command ?? paths.join(' ')}`, { type });
  } else if (type === 'steps')
    run.store(
      'plan',
      event.steps.map((step) => ({ ...step, text: oneLine(redact(step.text)) })),
    );
  else if (type === 'vetoed') log.row('events', 'warning', `vetoed ${event.call.name}: ${event.reason}`, { type });
  else if (type === 'fault') log.row('events', 'error', `${event.part} failed: ${event.message}`, { type });
  else if (type === 'notice') log.row('events', event.level, event.message, { type });
  run.observer.emit({ type: 'session', event });
}

function whyNotGreen(verdict: Verdict, { rounds, held, error }: HeadlessResult): string {
  const failures = verdict.status === 'failed' ? verdict.introduced : (verdict.undecided ?? []);
  const shown = failures.slice(0, 3).map((failure) => `${failure.check}: ${describeFailure(failure)}`);
  const more = failures.length > shown.length ? `, and ${failures.length - shown.length} more` : '';
  const what = shown.length > 0 ? ` ${shown.join('; ')}${more}` : '';
  if (verdict.status !== 'failed')
    return `The checks gave no verdict: ${verdict.note ?? describeVerdict(verdict)}.${what}`;
  const how = error ? ` (${error})` : held === 'stuck' ? ', the last of which changed nothing about them' : '';
  return `The checks still fail after ${count(rounds, 'fix round')}${how}.${what}`;
}

/** Formats and verifies the whole task, with fix rounds. Throws, naming what fails, unless it may be published. */
export async function checkTask(
  run: TaskRun,
  session: Session,
  meter: Meter,
  start: TaskStart,
  intent: string,
): Promise<Omit<Checked, 'tree'>> {
  const { agent: command, agentName } = run.options;
  const { task, linters } = session.workspace.settings;
  const turn = {
    command,
    agentName,
    prompt: intent,
    model: modelFor(run),
    unattended: true,
    timeoutMs: task.step_timeout_minutes * 60_000,
  };
  const finish = await outwaiting(run, 'fix', (onOutput) =>
    meter.within(undefined, (signal) => session.finishTask(start, { ...turn, signal, onOutput })),
  );
  run.signal.throwIfAborted();
  const { verdict, rounds, held, faults } = finish;
  if (!verdict) {
    const cause = faults.findLast(({ part }) => part !== 'memory')?.message ?? 'they were cancelled';
    throw new Error(`The task's checks could not run: ${cause}`);
  }
  const passed = mayOpenPullRequest(verdict);
  const stuck = held === 'stuck';
  run.log.row('fix-loop-summary', passed ? 'info' : 'error', describeVerdict(verdict), {
    ...{ iterations: rounds, max: linters.max_fix_iterations },
    ...{ final_failures: verdict.introduced.length, passed, stuck },
  });
  if (!passed) throw new Error(whyNotGreen(verdict, finish));
  return summarise(verdict);
}
