import * as z from 'zod/mini';
import { LANGUAGE_NAMES } from '../languages/grammars.ts';
import { CATEGORIES, TARGET_KINDS } from '../memory/entry.ts';
import { SetupError } from '../platform/errors.ts';
import { validate } from '../platform/validate.ts';

const text = (description: string): z.ZodMiniString => z.string().check(z.describe(description));
const words = z.string().check(z.trim(), z.minLength(1));
const scope = z.optional(text('File or folder; default: the project'));

/** Every tool, defined once. Each word here is paid for in every request to the model. */
const TOOLS = {
  remember: {
    kind: 'recall',
    description:
      'Save a lasting fact, mistake or preference for later sessions, or propose a rule. When the user says, even in passing, how to work beyond this task, pass their exact words with quoted: true.',
    input: z.object({
      category: z.enum(CATEGORIES),
      note: words,
      quoted: z.optional(z.boolean()),
      files: z.optional(z.array(z.string())),
      forbid: z.optional(
        z.object({
          kind: z.enum(TARGET_KINDS),
          text: words,
          broken: z.optional(text('Code that a pattern matches')),
          fixed: z.optional(z.string()),
        }),
      ),
    }),
  },
  recall: {
    kind: 'recall',
    description: 'Search the notes and lessons of earlier sessions.',
    input: z.object({ query: words, category: z.optional(z.enum(CATEGORIES)) }),
  },
  tasks: {
    kind: 'recall',
    description: 'A step list that outlasts the session: plan(title, steps), add(step), check(step), view, done.',
    input: z.object({
      action: z.enum(['plan', 'add', 'check', 'view', 'done']),
      title: z.optional(z.string()),
      steps: z.optional(z.array(z.string())),
      step: z.optional(z.coerce.string().check(z.describe('To check: its number or part of its text'))),
    }),
  },
  repo_map: {
    kind: 'search',
    description: "Map the project's files or definitions, most used first.",
    input: z.object({
      mode: z.optional(z.enum(['overview', 'tree', 'symbols'])),
      path: scope,
      query: z.optional(text('Words or names to rank by')),
    }),
  },
  sg_search: {
    kind: 'search',
    description: 'Search code by syntax (ast-grep). $X matches one node, $$$X any number: log($MSG, $$$).',
    input: z.object({
      pattern: words,
      rewrite: z.optional(text('Shown as a diff, never applied')),
      lang: z.optional(text(LANGUAGE_NAMES.join(', '))),
      path: scope,
    }),
  },
  web_fetch: {
    kind: 'fetch',
    description: 'Read a URL as markdown. Long pages come in parts.',
    input: z.object({ url: words, part: z.optional(z.coerce.number().check(z.minimum(1), z.overwrite(Math.floor))) }),
  },
  web_search: {
    kind: 'fetch',
    description: 'Search the web for titles, URLs and snippets.',
    input: z.object({ query: words }),
  },
} as const;

type ToolName = keyof typeof TOOLS;
export type ToolInput<Name extends ToolName> = z.output<(typeof TOOLS)[Name]['input']>;

export type ToolUse = { [Name in ToolName]: { readonly name: Name; readonly input: ToolInput<Name> } }[ToolName];

export interface ToolListing {
  readonly name: string;
  readonly description: string;
  /** JSON Schema. */
  readonly parameters: object;
  /** Picks the footer's motion. No tool edits the project, so plan mode lets them all run. */
  readonly kind: (typeof TOOLS)[ToolName]['kind'];
}

export interface ToolResult {
  readonly text: string;
  readonly failed: boolean;
}

export function listTools(): ToolListing[] {
  return Object.entries(TOOLS).map(([name, { kind, description, input }]) => {
    const { $schema, ...parameters } = z.toJSONSchema(input, { io: 'input' });
    return { name, description, parameters, kind };
  });
}

/** Checks what a model sent. Models often write `null` for a parameter that they mean to leave out. */
export function readCall(name: string, input: unknown): ToolUse {
  if (!Object.hasOwn(TOOLS, name)) {
    throw new SetupError(`There is no tool named ${name}. Use one of ${Object.keys(TOOLS).join(', ')}.`);
  }
  const given = Object.fromEntries(Object.entries(input ?? {}).filter(([, value]) => value !== null));
  return { name, input: validate<unknown>(TOOLS[name as ToolName].input, given, name) } as ToolUse;
}
