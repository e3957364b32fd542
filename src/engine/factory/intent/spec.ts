import { Lexer, type Token, type Tokens } from 'marked';
import { SetupError } from '../../platform/errors.ts';
import { plainText } from '../../platform/text.ts';
import type { PlannedStep } from './work-list.ts';

/** Lists under these headings say how to judge the work, or what to leave alone. They are no steps. */
const NOT_WORK =
  /^(?:[\d.]+\s*)?(?:(?:acceptance|success|exit) criteria|acceptance|definition of done|done when|(?:out[ -]of|not in)[ -]scope|non[ -]?goals|open questions|rollback(?: plan)?|future(?: work)?|testing strategy)\s*(?:(?:[:(]|[-–—] ).*)?$/i;
const NUMBERED = /^(?:task|step|phase)\s*#?\d/i;
const WORK =
  /^(?:[\d.]+\s*)?(?:tasks|steps|to-?dos?|plan|work items|implementation(?: (?:plan|steps|tasks|phases))?):?$/i;

const STRUCK_OUT = /^~~[^~\n]+~~ *(?:\(.*\) *)?(?:\n|$)/;

interface Section {
  readonly depth: number;
  readonly title: string;
  /** Its own title last. */
  readonly path: readonly string[];
  readonly tokens: Token[];
}

/**
 * Text that was pasted from a web page has spaces and bullets that Markdown does not know, and people type boxes in
 * more ways than it does.
 */
function tidied(markdown: string): string {
  return plainText(markdown)
    .replace(/[\u200b\u2060\ufeff]/g, '')
    .replace(/\p{Zs}/gu, ' ')
    .replace(
      /^([ \t]*)(?:[-*+•] *)?([☐⬜☑☒✅])\ufe0f? */gm,
      (_, indent, box) => `${indent}- [${'☐⬜'.includes(box) ? ' ' : 'x'}] `,
    )
    .replace(
      /^([ \t]*)(?:([-*+]|\d+[.)])|[•–])[ \t]*\[ *([xX✓✔-]?) *\](?![([:])[ \t]*(?=\S)/gm,
      (_, indent, bullet = '-', mark) => `${indent}${bullet} [${mark ? 'x' : ' '}] `,
    );
}

/** A heading without its emphasis, or the emoji around it. */
const wordsOf = (heading: string): string =>
  heading.replace(/[*_]|\ufe0f|\u200d|\p{Extended_Pictographic}/gu, '').trim();

/** Blocks only. Emphasis and links do not matter here, and take time that grows faster than the text. */
function tokensOf(markdown: string): Token[] {
  try {
    return new Lexer().blockTokens(markdown);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new SetupError('The spec nests quotes or lists thousands deep. Flatten them.');
  }
}

function sectionsOf(markdown: string): Section[] {
  const top: Section = { depth: 0, title: '', path: [], tokens: [] };
  const [sections, open] = [[top], [top]];
  for (const token of tokensOf(tidied(markdown).replace(/^---\n[\s\S]*?\n---\n/, ''))) {
    if (token.type === 'heading') {
      while ((open.at(-1)?.depth ?? 0) >= token.depth) open.pop();
      const title = wordsOf(token.text);
      const section = { depth: token.depth, title, path: [...(open.at(-1)?.path ?? []), title], tokens: [] };
      sections.push(section);
      open.push(section);
    } else open.at(-1)?.tokens.push(token);
  }
  // The first heading names the document, whatever it says.
  const named = sections.filter(({ depth }) => depth === 1).length === 1 && sections[1]?.depth === 1;
  return sections.filter(({ path }) => !path.slice(named ? 1 : 0).some((title) => NOT_WORK.test(title)));
}

function itemsOf(tokens: readonly Token[]): Tokens.ListItem[] {
  const lead = (index: number): string =>
    tokens.slice(Math.max(0, index - 2), index).findLast(({ type }) => type !== 'space')?.raw ?? '';
  return tokens.flatMap((token, index) =>
    token.type === 'list' && !NOT_WORK.test(wordsOf(lead(index))) ? token.items : [],
  );
}

/** The outermost checkboxes. Those inside one are its details. */
function checkboxesOf(tokens: readonly Token[]): Tokens.ListItem[] {
  return itemsOf(tokens).flatMap((item) => (item.task ? [item] : checkboxesOf(item.tokens)));
}

function stepOf(text: string, section?: Section): PlannedStep {
  const where = section?.title ? ` (under "${section.title}")` : '';
  return {
    title: text.split('\n')[0] ?? '',
    prompt: `Carry out this task of the spec${where}, and leave its other tasks to their own steps:\n\n${text.trim()}`,
  };
}

/** The heading that names the document, unless it only says what kind of document it is. */
export function specTitle(markdown: string): string | undefined {
  const first = sectionsOf(markdown)[1];
  const named = first?.depth === 1 && !WORK.test(first.title) && !NUMBERED.test(first.title);
  return (named && !/^spec(ification)?$/i.test(first.title) && first.title) || undefined;
}

/**
 * The open tasks of a Markdown spec: its unchecked boxes and its "Task 1" sections, or else the list under a heading
 * such as "Tasks". `undefined` if it names none, and empty if all are checked.
 */
export function specSteps(markdown: string): PlannedStep[] | undefined {
  const sections = sectionsOf(markdown);
  const boxes = sections.map(({ tokens }) => checkboxesOf(tokens));
  const steps = sections.flatMap((section, index) => {
    const own = boxes[index] ?? [];
    if (own.length > 0)
      return own
        .filter(({ checked, text }) => !checked && !STRUCK_OUT.test(text))
        .map(({ text }) => stepOf(text, section));
    if (!NUMBERED.test(section.title)) return [];
    let end = index + 1;
    while ((sections[end]?.depth ?? 0) > section.depth) end++;
    const inner = sections.slice(index + 1, end);
    if (inner.some(({ title }, offset) => NUMBERED.test(title) || boxes[index + 1 + offset]?.length)) return [];
    const text = [section, ...inner].map(
      ({ title, tokens }) =>
        `${title}\n\n${tokens
          .map(({ raw }) => raw)
          .join('')
          .trim()}`,
    );
    return [stepOf(text.join('\n\n'))];
  });
  if (steps.length > 0 || boxes.some((own) => own.length > 0)) return steps;
  const listed = sections
    .filter(({ path }) => path.some((title) => WORK.test(title)))
    .flatMap((section) => itemsOf(section.tokens).map(({ text }) => stepOf(text, section)));
  return listed.length > 0 ? listed : undefined;
}
