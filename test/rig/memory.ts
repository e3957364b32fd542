import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSandbox, REPOSITORY } from './sandbox.ts';

const words = (text: string) => text.trim().split(/\s+/);

const AREAS = words(`payroll warehouse supplier loyalty affiliate newsletter helpdesk analytics onboarding procurement
  ledger fleet kiosk auction subscription marketplace survey referral tenant calendar forum moderation banner contract
  timesheet recruiting compliance warranty rental catering order product customer report admin search payment user`);
const THINGS =
  words(`Adapter Form Queue Summary ToolPolicy Schedule Widget Mapper Importer Badge Filter Draft Archive Quota
  Timeline Preview Roster Digest Wizard Template`);
const FIELDS = words(
  `owner status label region priority title amount channel level source category rank deadline note`,
);
const VERBS = words('add update remove show rename support validate refactor fix move split hide');

/** What the filler says. It uses the everyday words of programming on purpose, since real lessons do. */
const FILLER: ((name: string, phrase: string, field: string) => string)[] = [
  (name, _, field) => `TS2339: Property '${field}' does not exist on type '${name}'.`,
  (name) => `TS2304: Cannot find name 'create${name}'.`,
  (name, _, field) => `TS2741: Property '${field}' is missing in type '{}' but required in type '${name}Props'.`,
  (_, phrase, field) => `${phrase} keeps its ${field}: expected undefined to be defined`,
  (name) => `no-unused-vars: 'old${name}' is assigned a value but never used.`,
  (_, phrase, field) => `The ${phrase} returns null when the ${field} is empty. Check it before use.`,
  (_, phrase, field) => `Update the ${phrase} test fixture whenever a ${field} field is added.`,
  (_, phrase, field) => `The ${phrase} page showed the wrong ${field} after a change. Reload it from the server.`,
  (name, _, field) => `${name} must be called with the ${field} first, or the request fails with an error.`,
  (_, phrase, field) => `Do not change the ${field} of a ${phrase} in place; other code reads the old value.`,
  (_, phrase, field) => `The ${phrase} list was slow because it computed each ${field} twice.`,
  (_, phrase, field) => `Only managers may delete a ${phrase}; the ${field} check was missing from the endpoint.`,
];

interface Lesson {
  id: string;
  file: string;
  text: string;
  request?: string;
}

function format({ id, file, text, request }: Lesson, at: number) {
  const day = new Date(Date.UTC(2026, 0, 1) + ((at * 7919) % 300) * 86_400_000).toISOString().slice(0, 10);
  const mended = file.replace('.test.', '.');
  const diff = `--- a/${mended}\n+++ b/${mended}\n@@ -3,3 +3,3 @@\n export function run(input) {\n-  return input.value;\n+  return input?.value ?? fallback;\n }`;
  const evidence = request ? `trigger:\n${request}\n\nfix:\n\`\`\`diff\n${diff}\n\`\`\`\n\n` : '';
  const source = request ? 'auto-verify' : 'manual';
  return `## ${day} 09:00\nid: ${id}\nsource: ${source}\ncategory: mistakes\nfiles: ${file}\n\nsummary:\n${text}\n\n${evidence}`;
}

/** Generated lessons, the same on every run. */
function fillerLessons(amount: number) {
  let state = 7;
  const pick = <T>(list: T[]) => {
    state = (state * 48271) % 2147483647;
    return list[state % list.length] as T;
  };
  return Array.from({ length: amount }, (_, at) => {
    const [area, thing, field, say] = [pick(AREAS), pick(THINGS), pick(FIELDS), pick(FILLER)];
    const [phrase, file] = [`${area} ${thing.toLowerCase()}`, `src/${area}/${area}-${thing.toLowerCase()}.ts`];
    const text = say(area[0]?.toUpperCase() + area.slice(1) + thing, phrase, field);
    const recorded = FILLER.indexOf(say) < 5;
    const request = recorded ? `${pick(VERBS)} the ${field} in the ${phrase}` : undefined;
    return format(
      { id: `filler-${at}`, file, text: recorded ? `${file}:${1 + (at % 90)}: ${text}` : text, request },
      at,
    );
  });
}

function table(name: string) {
  const lines = readFileSync(join(REPOSITORY, 'test/fixtures/relevance', name), 'utf8').split('\n');
  return lines.filter((line) => line && !line.startsWith('#')).map((line) => line.split(' | '));
}

/** The labelled prompts, and a mistakes.md of `size` entries. Any lesson but the needed one counts as irrelevant. */
export function relevanceSet(size = 2000) {
  const lessons = table('lessons.txt').map(([id = '', file = '', text = '', request]) => ({ id, file, text, request }));
  const prompts = table('prompts.txt').map(([set = '', kind = '', needed = '', prompt = '']) => ({
    set,
    kind,
    needed,
    prompt,
  }));
  return { prompts, mistakes: [...lessons.map(format), ...fillerLessons(size - lessons.length)].join('') };
}

export function scoreRelevance(results: { needed: string; injected: string[] }[]) {
  const wanted = results.filter(({ needed }) => needed !== '-');
  const found = wanted.filter(({ needed, injected }) => injected.includes(needed)).length;
  const injected = results.reduce((sum, result) => sum + result.injected.length, 0);
  return { needed: wanted.length, found, injected, irrelevant: injected - found };
}

/** A file as the first version of its format has it. */
export const storedFixture = (name: string) =>
  readFileSync(join(REPOSITORY, 'test/fixtures/formats/memory-1', name), 'utf8');

/** A retro's change that passes every rule, given two reflections to cite. */
export const retroChange = (evidence: string[], more = {}) => ({
  file: 'AGENTS.md',
  find: '',
  replace: '- Keep amounts numeric.',
  why: 'Amounts were quoted in several sessions.',
  evidence,
  sceptic: 'It happened in different files.',
  minimalist: 'Each time cost a fix round.',
  test: 'No further TS2322.',
  ...more,
});

/** A project whose instant type check reports each line of src that holds BAD or WORSE. */
export const createCheckedSandbox = (files: Record<string, string> = {}) =>
  createSandbox({
    '.reckoner/toolchain.toml': '[typescript]\ntypecheck = "sh check.sh"\n',
    'check.sh': `! grep -rnoE 'BAD|WORSE' src | sed -E "s/(.*):(.*):(.*)/\\1(\\2,1): error TS2304: Cannot find name '\\3'./" | grep .\n`,
    'src/main.ts': 'export {};\n',
    ...files,
  });
