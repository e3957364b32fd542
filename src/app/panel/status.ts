import type { Activity } from '../../components/braille.ts';
import type { Message, Status, VerifyStatus } from '../../components/status.ts';
import type { Usage } from '../../engine/agents/events.ts';
import { profileOf } from '../../engine/agents/known.ts';
import type { Workspace } from '../../engine/platform/workspace.ts';
import { chordFor } from '../features/catalog.ts';
import type { State } from './state.ts';

export function tokenFigure(tokens: number): string {
  if (tokens < 1000) return String(Math.round(tokens));
  if (tokens >= 999_500) return `${(tokens / 1e6).toFixed(1)}M`;
  return `${(tokens / 1000).toFixed(tokens < 9950 ? 1 : 0)}k`;
}

export function roomOf({ contextTokens, contextWindow, estimated = false }: Usage): Status['room'] {
  const free = 100 - (100 * (contextTokens ?? Number.NaN)) / (contextWindow ?? Number.NaN);
  return Number.isFinite(free) ? { percent: Math.min(100, Math.max(0, Math.floor(free))), estimated } : undefined;
}

/** The checks that are running, each with its time. */
function runningNote({ progress = [], provisional }: State): string | undefined {
  const running = progress.filter(({ state }) => state === 'running' || state === 'comparing');
  const names = running.map(({ name, elapsedMs }) => `${name} ${Math.floor(elapsedMs / 1000)} s`).join(', ');
  return [provisional, names].filter(Boolean).join('; ') || undefined;
}

function verifyStatus(state: State): VerifyStatus {
  const { verdict, verifying, provisional, verifyEnabled, early, failing, mostFailures, review } = state;
  if (verifying) {
    const shown = provisional && early.length === 0 ? 'provisional' : 'running';
    return { state: shown, introduced: early.length, fixed: 0, note: runningNote(state) };
  }
  if (!verifyEnabled && failing === 0) return { state: 'off', introduced: 0, fixed: 0 };
  return {
    state: verdict?.status ?? (failing > 0 ? 'failed' : review.length > 0 ? 'review' : (state.standing ?? 'ready')),
    introduced: failing,
    fixed: verdict ? Math.max(0, mostFailures - failing) : 0,
    note: verdict?.status === 'unknown' ? undefined : verdict?.note,
  };
}

function messageOf(
  { notice, held, faults, guardrails, review, failing, holdsFeedback }: State,
  { settings: { keys } }: Workspace,
): Message | undefined {
  if (notice) return { text: notice.text, tone: notice.tone };
  const [first, ...others] = failing === 0 ? review : [];
  if (first) {
    const more = others.length > 0 ? ` (and ${others.length} more)` : '';
    const answers = `${chordFor('accept', keys)} accepts, ${keys.menu.send} sends back`;
    return { text: `${answers}: ${first.summary}${more}`, tone: 'warning' };
  }
  if (held && failing > 0)
    return {
      text: `${chordFor('send', keys)} sends the failures, ${keys.menu.accept} accepts them (not sent: ${held})`,
      tone: 'warning',
    };
  const [part, fault] = Object.entries(faults).at(-1) ?? [];
  if (part) return { text: `${part} failed: ${fault}`, tone: 'error' };
  if (!guardrails) return { text: 'guardrails off', tone: 'warning' };
  return holdsFeedback ? { text: `feedback is held; ${chordFor('hold', keys)} ends that`, tone: 'muted' } : undefined;
}

export function statusOf(state: State, activity: Activity, workspace: Workspace, agentName?: string): Status {
  const { usage, steps, git } = state;
  const { inputTokens, outputTokens = 0, costUsd } = usage;
  return {
    activity,
    mode: state.mode,
    agentHasModes: profileOf(agentName)?.hasPlanMode,
    verify: verifyStatus(state),
    room: roomOf(usage),
    steps: steps.length > 0 ? { done: steps.filter(({ done }) => done).length, total: steps.length } : undefined,
    path: homePath(workspace.cwd, workspace),
    branch: git?.branch,
    dirty: git?.dirty.length ?? 0,
    model: usage.model,
    cost: costUsd ? `$${costUsd.toFixed(costUsd < 0.1 ? 3 : 2)}` : undefined,
    tokens:
      inputTokens === undefined || workspace.settings.footer !== 'nerd'
        ? undefined
        : { input: tokenFigure(inputTokens), output: tokenFigure(outputTokens) },
    faults: Object.keys(state.faults),
    calling: state.calling,
    message: messageOf(state, workspace),
    leader: workspace.settings.keys.leader[0],
  };
}

/** A path as a shell prompt shows it. */
export function homePath(path: string, { userHome }: Workspace): string {
  return `${path}/`.startsWith(`${userHome}/`) ? `~${path.slice(userHome.length)}` : path;
}
