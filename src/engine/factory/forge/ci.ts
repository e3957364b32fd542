import { digest } from '../../platform/digest.ts';
import { messageOf } from '../../platform/errors.ts';
import { redact } from '../../platform/redact.ts';
import { clip, endOf, plainText } from '../../platform/text.ts';
import type { PullRequestApi } from './api.ts';

/** One check run or commit status. */
export interface CiCheck {
  readonly name: string;
  /** `cancelled` gave no answer, and none is to come. */
  readonly state: 'passed' | 'failed' | 'running' | 'cancelled';
  /** What it said of itself, with its address. */
  readonly summary: string;
  /** Of a job of GitHub Actions. No other service's log can be read. */
  readonly job?: number;
}

interface CheckRun {
  readonly id: number;
  readonly name: string;
  readonly conclusion: string | null;
  readonly details_url: string | null;
  readonly app: { readonly slug?: string } | null;
  readonly output: { readonly title: string | null; readonly summary: string | null; readonly text: string | null };
}

interface CommitStatus {
  readonly context: string;
  readonly state: string;
  readonly description: string | null;
  readonly target_url: string | null;
}

const STATES: Readonly<Record<string, CiCheck['state']>> = {
  ...{ success: 'passed', neutral: 'passed', skipped: 'passed', cancelled: 'cancelled', stale: 'cancelled' },
  ...{ failure: 'failed', error: 'failed', timed_out: 'failed', startup_failure: 'failed' },
};

const MAX_LOG_BYTES = 4 * 1024 * 1024;
const MAX_EXCERPT = 8000;
const MAX_ERROR_LINES = 25;
const MAX_LINE = 400;
const STEP_FAILED = '##[error]';
const TELLS_OF_FAILURE = /\b(?:error|fail(?:s|ed|ure|ing)?|panic|exception|not ok)\b|\w(?:Error|Exception)\b|[✗✘✖×]/i;

/** What CI has said of a commit so far. */
export async function readChecks(api: PullRequestApi, commit: string): Promise<CiCheck[]> {
  const runs = await api.list<CheckRun>(`commits/${commit}/check-runs`, 'check_runs');
  const statuses = await api.list<CommitStatus>(`commits/${commit}/status`, 'statuses');
  const lines = (...parts: (string | null)[]): string => parts.filter(Boolean).join('\n');
  return [
    ...runs.map(({ id, name, conclusion, details_url: url, app, output: { title, summary, text } }) => ({
      name,
      state: STATES[conclusion ?? ''] ?? 'running',
      summary: lines(title, summary, text, url),
      job: app?.slug === 'github-actions' ? id : undefined,
    })),
    ...statuses.map(({ context, state, description, target_url: url }) => ({
      name: context,
      state: STATES[state] ?? 'running',
      summary: lines(description, url),
    })),
  ];
}

/** The output of a job's first failed step: its command, its end, and those earlier lines that tell of a failure. */
export function excerptOf(log: string): string {
  const all = plainText(log)
    .replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm, '')
    .split('\n');
  const isStep = (line: string): boolean => /^(?:##\[group\]Run |Post job cleanup)/.test(line);
  const failed = all.findIndex((line) => line.startsWith(STEP_FAILED));
  const from = failed < 0 ? 0 : Math.max(0, all.slice(0, failed).findLastIndex(isStep));
  const next = failed < 0 ? -1 : all.findIndex((line, at) => at > failed && isStep(line));
  const step = all.slice(from, next < 0 ? undefined : next).join('\n');
  const [command = '', ...lines] = redact(step.replace(/^##\[(?:end)?group\]/gm, ''))
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => clip(line, MAX_LINE));
  const output = lines.join('\n');
  const end = endOf(output, MAX_EXCERPT);
  if (end === output) return `${command}\n${output}`.trim();
  const before = output.slice(0, -end.length).split('\n');
  return [command, ...before.filter((line) => TELLS_OF_FAILURE.test(line)).slice(0, MAX_ERROR_LINES), '…', end].join(
    '\n',
  );
}

/** What a failed check gives to go on. A log that has expired is said to be missing. */
export async function reportOf(api: PullRequestApi, { job, summary }: CiCheck): Promise<string> {
  const own = clip(redact(plainText(summary)), MAX_EXCERPT);
  if (!job) return own;
  const read = (...flags: string[]): Promise<string> => api.text(`actions/jobs/${job}/logs`, flags, MAX_LOG_BYTES);
  try {
    // Logs are coloured. A newer gh prints them only with this flag, which an older one does not know.
    const log = await read('--allow-escape-sequences').catch((error) => {
      if (!/unknown flag/.test(messageOf(error))) throw error;
      return read();
    });
    return excerptOf(log);
  } catch (error) {
    return `${own}\nIts log could not be read: ${messageOf(error)}`;
  }
}

/** Equal for two runs that fail in the same way, whatever their times, counts and line numbers. */
export function signatureOf(report: string): string {
  const lines = report.replace(/\b[0-9a-f]{7,}\b|\d+(?:\.\d+)?(?: ?m?s\b)?/g, '0').split('\n');
  const telling = lines.filter(
    (line) => TELLS_OF_FAILURE.test(line) && !line.includes('Process completed with exit code'),
  );
  return digest([...new Set(telling.length > 0 ? telling : lines)].sort().join('\n'));
}
