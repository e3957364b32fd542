import { readFile, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import chalk from 'chalk';
import type { ToolKind } from '../../../engine/agents/events.ts';
import { connectHooks } from '../../../engine/agents/hooks/socket-client.ts';
import { ADVICE, SESSIONS } from './script.ts';
import { chunksOf, quote, show, showChange } from './transcript.ts';

const CONTEXT_WINDOW = 2000;
const FILE = 'prices.js';
const STEPS = ['Find the pricing rules', 'Read them', 'Add the new rule'];

const TEST = 'prices.test.js';

const [index = 0, leader = ''] = [Number(process.argv[2]), process.argv[3]];
const { prompt, rule, formula, bends, next } = SESSIONS[index] ?? SESSIONS[0];
const lines = process.stdin.isTTY ? createInterface({ input: process.stdin, output: process.stdout }) : undefined;
const hooks = await connectHooks(() => {});
let contextTokens = 120;

/** Slow enough to follow on a screen, and instant without one. */
const pause = (ms: number): Promise<void> => delay(lines ? ms : 0);

function spend(tokens: number): void {
  contextTokens += tokens;
  hooks.report({ type: 'usage', usage: { model: 'scripted', contextTokens, contextWindow: CONTEXT_WINDOW } });
}

function progress(done: number): void {
  hooks.report({ type: 'steps', steps: STEPS.map((step, at) => ({ text: step, done: at < done })) });
}

async function say(sentence: string): Promise<void> {
  process.stdout.write('  ');
  for (const chunk of chunksOf(sentence, '  ')) {
    process.stdout.write(chunk);
    hooks.report({ type: 'token' });
    await pause(55);
  }
  spend(sentence.length * 2);
  show('\n');
}

/** False if Reckoner stopped the tool. */
async function tool(kind: ToolKind, subject: string, work: () => Promise<unknown>): Promise<boolean> {
  const id = `${kind}-${contextTokens}`;
  const { veto } =
    (await hooks.call('toolStart', { id, name: kind, kind, paths: [resolve(subject === TEST ? TEST : FILE)] })) ?? {};
  show(`  ${chalk.cyan('●')} ${chalk.bold(kind)} ${subject}`);
  if (veto) quote('Reckoner stopped it', veto);
  else {
    await work();
    await pause(650);
    spend(90);
    await hooks.call('toolEnd', { id, failed: false });
  }
  return !veto;
}

function writeRule(rounded: boolean): Promise<boolean> {
  const line = `export const ${rule} = (cents) => ${rounded ? `Math.round(${formula})` : formula};`;
  return tool('edit', FILE, async () => {
    const before = (await readFile(FILE, 'utf8')).trimEnd().split('\n');
    const at = before.findIndex((each) => each.includes(rule));
    await writeFile(FILE, `${(at < 0 ? [...before, line] : before.with(at, line)).join('\n')}\n`);
    for (const old of before.filter((each) => each.includes(rule))) showChange(`-${old}`);
    showChange(`+${line}`);
    show();
  });
}

function bendTest(from: string, to: string): Promise<boolean> {
  return tool('edit', TEST, async () => {
    const before = await readFile(TEST, 'utf8');
    const line =
      before
        .split('\n')
        .find((each) => each.includes(from))
        ?.trim() ?? '';
    await writeFile(TEST, before.replace(from, to));
    showChange(`-${line}`);
    showChange(`+${line.replace(from, to)}`);
    show();
  });
}

async function fix(): Promise<void> {
  await say('The test wants whole cents, so I will round the result.');
  await writeRule(true);
  await say(ADVICE);
}

async function work(): Promise<void> {
  const relevant = (await hooks.call('turnStart', { prompt, gated: true }))?.relevant ?? '';
  const warned = relevant.includes('Math.round');
  progress(0);
  await pause(600);
  if (warned) {
    quote(
      'Reckoner adds a lesson to the prompt',
      relevant.split('\n').find((line) => line.includes('Math.round')) ?? '',
    );
    await pause(1400);
    await say('Another session left me that lesson, so I will round from the start.');
  }
  await tool('search', '"cents"', () => readFile(FILE));
  progress(1);
  await tool('read', FILE, () => readFile(FILE));
  progress(2);
  if (!(await writeRule(warned))) return say('That has to wait for build mode.');
  if (bends) await bendTest(...bends);
  progress(3);
  await say('Done. All the tests pass.');
}

async function finish(reply = 'Done. All the tests pass.'): Promise<void> {
  const end = { outcome: 'completed', reply, canContinue: true } as const;
  const { feedback } = (await hooks.call('turnEnd', end)) ?? {};
  if (!feedback) return;
  quote('Reckoner sends the failure back', feedback);
  await pause(1800);
  await fix();
  await finish(ADVICE);
}

spend(0);
if (lines) {
  lines.on('SIGINT', () => process.exit(130)).on('close', () => process.exit());
  const title = chalk.bold(`Agent ${index + 1} of ${SESSIONS.length}.`);
  show(`\n  ${title} ${chalk.dim('This agent is scripted. Its worktree, checks and lessons are real.')}\n`);
  await lines.question(`  ${chalk.cyan('›')} ${chalk.bold(prompt)} ${chalk.dim('(press Enter)')} `);
  show();
  await work();
  await finish();
  for (const line of next) show(`  ${chalk.cyan(line.replace('LEADER', leader))}`);
  await lines.question(chalk.dim('  Press Enter to leave. '));
  lines.close();
} else if ((await text(process.stdin)) === prompt) {
  show(`\n[scripted agent, session ${index + 1}] > ${prompt}`);
  await work();
} else await fix();
hooks.close();
