import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { readText } from '../../platform/files.ts';
import { JsonFile } from '../../platform/json-file.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { LINE_BREAK } from '../markdown.ts';

export interface ReflectionOptions {
  /** Why there are no transcripts, reflections or reminders. */
  readonly off?: string;
  /** Whether the agent's model may be used. `undefined` until the user has said. */
  readonly useModel?: boolean;
  /** Takes the place of the agent. */
  readonly command?: string;
  /** A command in the project's own files. It does not run until the user allows it. */
  readonly unapprovedCommand?: string;
  readonly model?: string;
  /** reinforce's choice of model, which names one of opencode's. */
  readonly opencodeModel?: string;
  readonly timeoutSec: number;
  readonly idleSec: number;
  readonly reminderThreshold: number;
  readonly transcriptMaxBytes: number;
}

export interface Consent {
  readonly model?: boolean;
  /** See `commandKey`. */
  readonly commands: readonly string[];
}

const CI_VARIABLES = ['CI', 'GITHUB_ACTIONS', 'GITLAB_CI'];
/** Above these, a figure is a mistake, or a project's attempt to fill the disk. */
const MAX_SECONDS = 24 * 60 * 60;
const MAX_TRANSCRIPT_BYTES = 64 * 1024 * 1024;

const consentFile = ({ home }: Workspace): JsonFile<Consent> =>
  new JsonFile(join(home, 'reflection-consent.json'), {
    version: 1,
    isWhole: ({ commands }) => Array.isArray(commands),
  });

export function saveConsent(workspace: Workspace, consent: Consent): Promise<void> {
  return consentFile(workspace).writeDurably(consent);
}

export function readConsent(workspace: Workspace): Consent | undefined {
  return consentFile(workspace).read();
}

/** A yes covers one command in one project. */
export function commandKey({ project }: Workspace, command: string): string {
  return createHash('sha256').update(`${project.mainRoot}\0${command}`).digest('hex');
}

/** `REINFORCE_*` variables win over reinforce's config file in the project, which wins over Reckoner's settings. */
export function reflectionOptions(workspace: Workspace): ReflectionOptions {
  const {
    env,
    settings: { memory },
  } = workspace;
  const file = readReinforceConfig(join(workspace.project.mainRoot, '.uplift', 'reinforce', 'config'));
  const variable = (key: string): string | undefined => env[`REINFORCE_${key.toUpperCase()}`]?.trim() || undefined;
  const text = (key: string): string | undefined => variable(key) ?? (file.get(key) || undefined);
  const number = (key: string, least: number, most: number): number | undefined =>
    [variable(key), file.get(key)]
      .map((value) => Number(value || Number.NaN))
      .find((value) => value >= least && value <= most);

  const consent = readConsent(workspace);
  const projects = file.get('opencode_reflect_command') || undefined;
  const approved = projects && consent?.commands?.includes(commandKey(workspace, projects)) ? projects : undefined;
  const command = variable('opencode_reflect_command') ?? approved ?? (memory.reflect_command || undefined);
  const ci = CI_VARIABLES.find((name) => env[name] && !/^(false|0)$/i.test(env[name]));
  const disabled = /^(true|1|yes)$/i.test(text('disabled') ?? '');
  const factsOnly = memory.reflect === 'facts';
  return {
    off:
      (memory.reflect === 'off' && 'memory.reflect is "off"') ||
      (disabled && 'reinforce is disabled') ||
      (ci && `${ci} is set`),
    useModel: memory.reflect === 'ask' ? consent?.model : memory.reflect === 'model',
    command: factsOnly ? undefined : command,
    unapprovedCommand: command || factsOnly ? undefined : projects,
    model: memory.reflect_model || undefined,
    opencodeModel: text('opencode_reflect_model')?.match(/^\w[\w./:@-]*$/)?.[0],
    timeoutSec:
      number('opencode_reflect_timeout_sec', 1, MAX_SECONDS) ??
      number('opencode_watchdog_sec', 1, MAX_SECONDS) ??
      memory.reflect_timeout_sec,
    idleSec: number('opencode_idle_reflect_sec', 0, MAX_SECONDS) ?? Math.min(memory.idle_reflect_sec, MAX_SECONDS),
    reminderThreshold: number('reminder_threshold', 1, Number.MAX_SAFE_INTEGER) ?? memory.reminder_threshold,
    transcriptMaxBytes:
      number('opencode_transcript_max_bytes', 1024, MAX_TRANSCRIPT_BYTES) ?? memory.transcript_max_bytes,
  };
}

/** `key=value` lines. Any other is a comment or a title. A command is the shell's to read, quotes and all. */
function readReinforceConfig(path: string): Map<string, string> {
  const pairs = (readText(path) ?? '').split(LINE_BREAK).map((line) => /^\s*(\w+)\s*=(.*)/.exec(line) ?? []);
  const bare = (value: string): string => /^["']?([^"'\s]*)/.exec(value)?.[1] ?? '';
  return new Map(
    pairs.map(([, key = '', value = '']) => [
      key.toLowerCase(),
      /command$/i.test(key) ? value.trim() : bare(value.trim()),
    ]),
  );
}
