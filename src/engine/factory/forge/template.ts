import type { Git } from '../../platform/git.ts';

const FILE = /^(\.github\/|docs\/)?pull_request_template(\.md|\.txt)?$/i;

/** What a pull request tells, each part under the heading that asks for it. */
const HEADINGS = {
  Summary: /\b(?:summary|description|describe|what|changes|overview)\b/i,
  Changes: /^\W*(?:changes(?: made)?|what changed|(?:list of|proposed) changes)\W*$/i,
  Checks: /\b(?:testing|tested|test plan|verification)\b|^\W*tests?\W*$/i,
};

export type Parts = Readonly<Record<keyof typeof HEADINGS, string>>;

/** A heading and the comments under it; then a line or two that asks for an answer. */
const OPENING =
  /^(.*\n(?:\s*<!--[\s\S]*?-->\n)*)(?:\s*(?:brief(?:ly)?|please|describe|list|provide|include|summari[sz]e|explain)\b.*\n(?:\w.*\n)?(?=\n|$))?/i;

const ITEM = /^ *(?:(?:[-*+]|\d+\.)(?: \[ \])? *)?\**/.source;

/** Lines that nobody has filled in, each after its bullet or box. */
const UNFILLED = [
  // "Fixes #123" is an example, and would close that issue.
  /(?:this (?:pr|pull request) )?(?:(?:clos|fix|resolv)(?:e[sd]?)?[:* ]*(?:issue )?#|(?:clos|fix|resolv)es[:* ]*$)/,
  // "Related to #", "Issue: #(number)"
  /(?:[a-z][\w/()]*[:* ]+){0,4}#(?: ?[({[<_.].*|x+|n+|issue\S*|number|id)?$/,
  // "Ticket: [ticket id]"
  /[a-z][\w /()]{0,40}:[* ]+(?:<[\w #-]+>|\[[\w #-]{4,}\]|_{3,}|\.{3})$/,
  // An empty bullet or box
  /(?<=[-+.\]]|^ *\*)$/,
].map(({ source }) => new RegExp(ITEM + source, 'i'));

const isUnfilled = (piece: string): boolean =>
  UNFILLED.some((pattern) => pattern.test(piece.replace(/<!--.*-->/, '').trimEnd()));

/** A section that only asks for something, as in "Notes" and "Anything else:", has nothing to tell a reviewer. */
const ONLY_ASKS = /^#{1,6} .*\n\s*(?:\w.*:\s*)?$/;

const isHeading = (piece: string): boolean => /^#{1,6} /.test(piece);
const levelOf = (section = ''): number => /^#*/.exec(section)?.[0].length ?? 0;

/** The repository's template as of a commit, in sections, without its blanks. Those past `maxLength` are left out. */
export async function readTemplate(git: Git, commit: string, maxLength: number): Promise<string[]> {
  const names = await git(['ls-tree', '-z', '--name-only', commit, '--', '.', '.github/', 'docs/']);
  const name = names.split('\0').find((each) => FILE.test(each));
  const text = name ? await git(['cat-file', 'blob', `${commit}:${name}`]) : '';
  const sections: string[] = [];
  // A comment or a fence may hold a line that looks like a heading.
  const pieces = `${text
    .slice(0, 2 * maxLength)
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n')}\n`.match(/^ *<!--[\s\S]*?-->.*\n|^```[\s\S]*?\n```.*\n|.*\n/gm);
  for (const piece of pieces ?? []) {
    if (isHeading(piece)) sections.push(piece);
    else if (!isUnfilled(piece)) sections.push((sections.pop() ?? '') + piece);
  }
  let room = maxLength;
  return sections.filter((section) => {
    room -= section.length;
    return room >= 0;
  });
}

/** Puts each part where the template asks for it, or else under a heading of its own. Boxes stay for a person to tick. */
export function inTemplate(template: readonly string[], parts: Parts): string {
  const open = new Set(Object.keys(HEADINGS) as (keyof Parts)[]);
  const sections = template.map((section, at) => {
    const heading = /^#{1,6} (.*)/.exec(section)?.[1] ?? '';
    const name = [...open].find((each) => HEADINGS[each].test(heading) && !/\b(?:types? of|breaking)\b/i.test(heading));
    if (!name) return ONLY_ASKS.test(section) && levelOf(template[at + 1]) <= levelOf(section) ? '' : section;
    open.delete(name);
    const [asked = '', kept = ''] = OPENING.exec(section) ?? [];
    return `${kept}\n${parts[name]}\n\n${section.slice(asked.length).trimStart()}`;
  });
  const own = (name: keyof Parts): string => (open.has(name) ? `## ${name}\n\n${parts[name]}` : '');
  const all = [own('Summary'), ...sections, own('Changes'), own('Checks')];
  return all
    .map((section) => section.trim())
    .filter(Boolean)
    .join('\n\n');
}
