import { basename } from 'node:path';
import type { Workspace } from '../platform/workspace.ts';
import { keepBeforeWrite } from './coverage.ts';
import type { Situation } from './mode.ts';
import type { Outline } from './outline.ts';
import { PathRules } from './places.ts';
import type { Objection } from './rules.ts';

/** What a tool is about to do. */
export interface Use {
  readonly name: string;
  readonly kind: string;
  /** Absolute. */
  readonly paths: readonly string[];
  readonly command?: string;
  readonly cwd?: string;
}

/** Of a tool that is not one of the usual kinds, such as an MCP server's, only the name says what it does. */
const WRITING_NAME =
  /\b(write|edit|create|delete|remove|update|patch|replace|move|rename|insert|push|merge|commit|run|exec(ute)?)\b/;
const NOTE_TAKING_NAME = /\b(todos?|tasks?|plan|memory|remember|topic)\b/;

function hasWritingName({ name, kind }: Pick<Use, 'name' | 'kind'>): boolean {
  const words = name.replace(/([a-z])([A-Z])|_/g, '$1 $2').toLowerCase();
  return kind === 'other' && WRITING_NAME.test(words) && !NOTE_TAKING_NAME.test(words);
}

/** One policy for every agent. It reads the disk and runs nothing of what it judges. */
export class ToolPolicy {
  readonly places: PathRules;
  private readonly since = Date.now();

  constructor(private readonly workspace: Workspace) {
    this.places = new PathRules(workspace, this.since);
  }

  /** Loads the shell parser ahead of the first command. */
  async prepare(): Promise<void> {
    await import('./command.ts');
  }

  async outline(use: Use): Promise<Outline> {
    const { places, workspace } = this;
    if (use.command !== undefined) {
      const { outlineCommand } = await import('./command.ts');
      return outlineCommand(workspace, places, use.command, use.cwd ?? workspace.cwd);
    }
    const writes = use.kind === 'edit' || hasWritingName(use) ? use.paths.map((path) => places.real(path)) : [];
    const publishes = use.kind === 'other' && /(create|merge)_?pull_?request|push_?files/i.test(use.name);
    return { commands: [], writes, deletes: [], unbounded: [[use.name]], publishes, accepts: false };
  }

  /** All that the guardrails, and plan mode if it is on, have against a tool call. */
  async examine({ name, kind, paths, command, cwd }: Use, situation: Situation): Promise<Objection[]> {
    const { places, workspace, since } = this;
    const mayWrite = hasWritingName({ name, kind });
    const findings = paths.flatMap((path) =>
      kind === 'edit' || mayWrite ? places.writing(path) : places.reading(path),
    );
    if (command !== undefined) {
      const { examineCommand } = await import('./command.ts');
      return [
        ...findings,
        ...(await examineCommand({ workspace, places, since, ...situation }, command, cwd ?? workspace.cwd)),
      ];
    }
    if (situation.mode !== 'plan') {
      const loss = await keepBeforeWrite(workspace, situation, (await this.outline({ name, kind, paths })).writes);
      const reason = `${name} changes ${loss}`;
      return loss ? [...findings, { rule: 'destroy', subject: paths.join(' '), reason }] : findings;
    }
    if (kind === 'edit') {
      const reason = `Plan mode is on, and this would change ${paths[0] ? basename(paths[0]) : 'a file'}`;
      return [...findings, { rule: 'plan-write', subject: name, reason }];
    }
    const unknown: Objection = {
      rule: 'plan-unknown',
      subject: name,
      reason: `Plan mode is on, and ${name} may change something`,
    };
    return mayWrite || kind === 'shell' ? [...findings, unknown] : findings;
  }
}
