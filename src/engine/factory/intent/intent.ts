import { parse as parsePath } from 'node:path';
import { SetupError } from '../../platform/errors.ts';
import { redact } from '../../platform/redact.ts';
import { clip } from '../../platform/text.ts';
import type { Issue } from '../forge/gh.ts';
import type { Pipeline } from '../pipeline/graph.ts';
import { parsePipeline } from '../pipeline/parse.ts';
import type { Documents } from '../state/documents.ts';
import type { BeadsPlace } from './beads.ts';
import { issuesClosedBy, labelOf, ordersChange, tidyLabel } from './prompt.ts';
import { readSource } from './source-file.ts';
import { type WorkList, workListToDot } from './work-list.ts';

/** What the user asked for. Paths are absolute. */
export interface Intent {
  readonly prompt?: string;
  readonly spec?: string;
  readonly prd?: string;
  readonly epic?: string;
  /** The number of an issue on GitHub. */
  readonly issue?: string;
  readonly pipeline?: string;
}

export interface Derivation {
  readonly label: string;
  readonly source: string;
  readonly pipeline: Pipeline;
  /** The intent in words, where the user's own pipeline runs in place of a derived one. */
  readonly request?: string;
  /** The Beads issues that the pipeline carries out. */
  readonly issues?: readonly string[];
  /** What was asked for, masked, and the issues that the user said it closes. */
  readonly told: Documents['intent'];
  readonly warnings: readonly string[];
}

const MAX_SPEC_TASKS = 1000;
const MAX_TOLD = 4000;

export function checkIntent({ prompt, spec, prd, epic, issue, pipeline }: Intent): void {
  const sources = [prompt, spec, epic, issue].filter((source) => source !== undefined);
  if (sources.length > 1) throw new SetupError('--prompt, --spec, --epic and --issue exclude each other. Give one.');
  if (issue && !/^\d+$/.test(issue)) throw new SetupError(`--issue is "${issue}". Give the issue's number.`);
  if (prd && !spec) throw new SetupError('--prd goes with a spec. Add --spec FILE.');
  if (sources.length === 0 ? !pipeline : !sources[0]?.trim()) {
    throw new SetupError('Say what to do, with --prompt TEXT, --spec FILE, --epic ID, --issue N or --pipeline FILE.');
  }
}

async function planSpec(spec: string, prd: string | undefined): Promise<WorkList> {
  const text = readSource(spec);
  const whole = { title: 'Implement the spec', prompt: 'Implement the whole spec.' };
  const { specSteps, specTitle } = await import('./spec.ts');
  const steps = specSteps(text) ?? [whole];
  if (steps.length === 0) throw new SetupError(`Every task in ${spec} is checked. Uncheck those that are to be done.`);
  if (steps.length > MAX_SPEC_TASKS) throw new SetupError(`${spec} has over ${MAX_SPEC_TASKS} open tasks. Split it.`);
  const context = prd ? `\n\nIts product requirements, for context:\n\n${readSource(prd).trim()}` : '';
  const goal = `Implement this spec.\n\n${text.trim()}${context}`;
  return { label: specTitle(text) ?? parsePath(spec).name, goal, steps, asksForChanges: true };
}

function planPrompt(prompt: string, asksForChanges: boolean): WorkList {
  return { label: labelOf(prompt), goal: '', steps: [{ title: 'Do the work', prompt }], asksForChanges };
}

/** Turns an intent into the pipeline that will run. No model is asked, so it is free and the same each time. */
export async function derive(intent: Intent, beads: BeadsPlace, read?: Issue): Promise<Derivation> {
  checkIntent(intent);
  const { prompt = read?.text, spec, prd, epic, issue, pipeline: file } = intent;
  const fromEpic = epic ? await (await import('./beads.ts')).planEpic(beads, epic) : undefined;
  const fromPrompt = prompt ? planPrompt(prompt, issue !== undefined || ordersChange(prompt)) : undefined;
  const plan = fromEpic ?? fromPrompt ?? (spec ? await planSpec(spec, prd) : undefined);
  const warnings = fromEpic?.left.length ? [`Left out, as deferred or blocked: ${fromEpic.left.join(', ')}.`] : [];
  // Anyone may have written an issue's text, so that closes no other.
  const closes = issue ? [`#${issue}`] : issuesClosedBy(prompt ?? plan?.goal ?? '');
  const told = (label: string) => ({
    text: prompt ? clip(redact(prompt.trim()), MAX_TOLD) : label,
    closes,
    issue: read && { type: read.type },
  });

  if (plan && !file) {
    const label = tidyLabel(plan.label);
    const source = workListToDot({ ...plan, label });
    return { label, source, pipeline: parsePipeline(source), issues: fromEpic?.issues, told: told(label), warnings };
  }
  const source = readSource(file ?? '');
  const pipeline = parsePipeline(source, file);
  const label = plan?.label || pipeline.attributes.get('label') || parsePath(file ?? '').name;
  const tasks = fromEpic?.steps.map((step) => `- ${step.title}`) ?? [];
  return {
    label: tidyLabel(label),
    source,
    pipeline,
    request: prompt ?? (plan && [plan.goal, ...tasks].join('\n')),
    told: told(tidyLabel(label)),
    warnings,
  };
}
