import { lstatSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import * as z from 'zod/mini';
import { messageOf } from '../../platform/errors.ts';
import { excerpt } from '../../platform/excerpt.ts';
import { parseObject } from '../../platform/json.ts';
import { redact } from '../../platform/redact.ts';
import { plainText } from '../../platform/text.ts';

const filled = z.string().check(z.trim(), z.minLength(1));
const changeSchema = z.object({
  file: filled,
  find: z._default(z.string(), ''),
  replace: z.string(),
  why: filled,
  evidence: z.array(z.string()),
  sceptic: filled,
  minimalist: filled,
  test: z._default(z.string(), ''),
});
const answerSchema = z.object({ findings: z._default(z.string(), ''), changes: z.array(z.unknown()) });

export type Change = z.output<typeof changeSchema>;

export interface Vetted {
  readonly findings: string;
  readonly changes: readonly (Change & { readonly diff: string })[];
  /** Why each of the model's other changes is not offered. */
  readonly dropped: readonly string[];
}

const MAX_CHANGES = 3;
const MAX_LINES = 20;
const MAX_LENGTH = 2000;
const INSTRUCTIONS = /(?:\.md|\.mdc|^\.cursorrules)$/i;

/** Holds a model's answer to the retro's rules. `undefined` if it is not an answer at all. */
export function vetAnswer(
  reply: string,
  root: string,
  evidenced: (names: readonly string[]) => string[],
): Vetted | undefined {
  const answer = answerSchema.safeParse(
    parseObject(reply.slice(Math.max(0, reply.search(/\{\s*"/)), reply.lastIndexOf('}') + 1)),
  ).data;
  if (!answer) return undefined;
  const changes: (Change & { diff: string })[] = [];
  const dropped: string[] = [];
  for (const proposed of answer.changes.slice(0, 10)) {
    const given = changeSchema.safeParse(proposed).data;
    try {
      if (!given)
        throw new Error("it lacks a file, a reason, its evidence, or the sceptic's or the minimalist's check");
      if (changes.length === MAX_CHANGES) throw new Error(`a retro makes at most ${MAX_CHANGES} changes`);
      const { file, find, replace } = given;
      if ([find, replace].some((text) => text.length > MAX_LENGTH || text.split('\n').length > MAX_LINES + 1))
        throw new Error('it is not small');
      const evidence = evidenced(given.evidence);
      if (evidence.length === 0) throw new Error('it cites neither two reflections nor a recurring lesson');
      const [why = '', sceptic = '', minimalist = '', test = ''] = [
        given.why,
        given.sceptic,
        given.minimalist,
        given.test,
      ].map((text) => excerpt(text, 400));
      // What is applied must be what the diff showed, so nothing invisible stays in it.
      const visible = redact(plainText(replace).replace(/[\u200b\u2060\ufeff\u{e0000}-\u{e007f}]/gu, ''));
      const change = { file, find, replace: visible, why, sceptic, minimalist, test, evidence };
      const [[path, { before, after }] = ['', { before: '', after: '' }]] = planChanges(root, [change]);
      if (before === after) throw new Error('it changes nothing');
      planChanges(root, [...changes, change]);
      const name = relative(root, path);
      const diff = createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, undefined, undefined, {
        context: 2,
        headerOptions: FILE_HEADERS_ONLY,
      });
      changes.push({ ...change, diff: redact(plainText(diff)).trimEnd() });
    } catch (error) {
      dropped.push(excerpt(`${given?.file ?? 'A change'}: ${messageOf(error)}`, 200));
    }
  }
  return { findings: excerpt(answer.findings, 1500), changes, dropped };
}

/** Each file's text before and after, by real path. It writes nothing, and throws if any change does not fit. */
export function planChanges(root: string, changes: readonly Change[]): Map<string, { before: string; after: string }> {
  const files = new Map<string, { before: string; after: string }>();
  for (const { file, find, replace } of changes) {
    const path = realPathOf(resolve(root, file));
    const name = relative(root, path);
    if (/(?:^|\/)(?:\.\.|\.git|node_modules)\//i.test(name) || !INSTRUCTIONS.test(name)) {
      throw new Error("a retro changes only the project's Markdown and instruction files");
    }
    const before =
      files.get(path)?.before ??
      (exists(path) ? new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path)) : '');
    const text = files.get(path)?.after ?? before;
    const styled = (piece: string): string => piece.replace(/\r?\n/g, text.includes('\r\n') ? '\r\n' : '\n');
    const parts = find
      ? text.split(styled(find))
      : [text + styled(text && !text.endsWith('\n') ? '\n' : ''), styled('\n')];
    if (parts.length !== 2) throw new Error(`the text to replace is not in ${name} exactly once`);
    files.set(path, { before, after: parts.join(styled(find ? replace : replace.trimEnd())) });
  }
  return files;
}

const exists = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

/** Follows links, also for a file that is yet to be created. */
function realPathOf(path: string): string {
  return exists(path) ? realpathSync(path) : join(realPathOf(dirname(path)), relative(dirname(path), path));
}
