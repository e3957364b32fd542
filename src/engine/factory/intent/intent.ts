import { parse as parsePath } from 'node:path';
import { SetupError } from '../../platform/errors.ts';
import { redact } from '../../platform/redact.ts';
import { clip, oneLine } from '../../platform/text.ts';
import type { Pipeline } from '../pipeline/graph.ts';
import { parsePipeline } from '../pipeline/parse.ts';
import type { BeadsPlace } from './beads.ts';
import { readSource } from './source-file.ts';
import { type WorkList, workListToDot } from './work-list.ts';

/** What the user asked for. Paths are absolute. */
export interface Intent {
  readonly prompt?: string;
  readonly spec?: string;
  readonly prd?: string;
  readonly epic?: string;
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
  readonly warnings: readonly string[];
}

const MAX_LABEL = 200;
const MAX_SPEC_TASKS = 1000;

export function checkIntent({ prompt, spec, prd, epic, pipeline }: Intent): void {
  const sources = [prompt, spec, epic].filter((source) => source !== undefined);
  if (sources.length > 1) throw new SetupError('--prompt, --spec and --epic exclude each other. Give one.');
  if (prd && !spec) throw new SetupError('--prd goes with a spec. Add --spec FILE.');
  if (sources.length === 0 ? !pipeline : !sources[0]?.trim()) {
    throw new SetupError('Say what to do, with --prompt TEXT, --spec FILE, --epic ID or --pipeline FILE.');
  }
}

async function planSpec(spec: string, prd: string | undefined): Promise<WorkList> {
  const text = readSource(spec);
  const whole = { title: 'Implement the spec', prompt: 'Implement the whole spec.' };
  const steps = (await import('./spec.ts')).specSteps(text) ?? [whole];
  if (steps.length === 0) throw new SetupError(`Every task in ${spec} is checked. Uncheck those that are to be done.`);
  if (steps.length > MAX_SPEC_TASKS) throw new SetupError(`${spec} has over ${MAX_SPEC_TASKS} open tasks. Split it.`);
  const context = prd ? `\n\nIts product requirements, for context:\n\n${readSource(prd).trim()}` : '';
  return { label: parsePath(spec).name, goal: `Implement this spec.\n\n${text.trim()}${context}`, steps };
}

/** Turns an intent into the pipeline that will run. No model is asked, so it is free and the same each time. */
export async function derive(intent: Intent, beads: BeadsPlace): Promise<Derivation> {
  checkIntent(intent);
  const { prompt, spec, prd, epic, pipeline: file } = intent;
  const fromEpic = epic ? await (await import('./beads.ts')).planEpic(beads, epic) : undefined;
  const fromPrompt = prompt ? { label: prompt, goal: '', steps: [{ title: 'Do the work', prompt }] } : undefined;
  const plan = fromEpic ?? fromPrompt ?? (spec ? await planSpec(spec, prd) : undefined);
  const warnings = fromEpic?.left.length ? [`Left out, as deferred or blocked: ${fromEpic.left.join(', ')}.`] : [];
  const tidy = (label: string): string => clip(oneLine(redact(label)), MAX_LABEL);

  if (plan && !file) {
    const label = tidy(plan.label);
    const source = workListToDot({ ...plan, label });
    return { label, source, pipeline: parsePipeline(source), issues: fromEpic?.issues, warnings };
  }
  const source = readSource(file ?? '');
  const pipeline = parsePipeline(source, file);
  const label = plan?.label || pipeline.attributes.get('label') || parsePath(file ?? '').name;
  const tasks = fromEpic?.steps.map((step) => `- ${step.title}`) ?? [];
  return {
    label: tidy(label),
    source,
    pipeline,
    request: prompt ?? (plan && [plan.goal, ...tasks].join('\n')),
    warnings,
  };
}
