import type { Attributes } from './dot.ts';
import type { ReportProblem } from './graph.ts';

const UNITS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
/** A timer cannot wait longer. */
const MAX_DURATION_MS = 24 * 86_400_000;

/** Attributes of either dialect that are accepted and change nothing, each with what happens instead. */
const UNSUPPORTED: Readonly<Record<string, string>> = {
  allowed_tools: 'the agent keeps its tools, behind the guardrails and the sandbox',
  reasoning_effort: "set it in the agent's own arguments",
  fidelity: 'each step is a new conversation, given the goal and the latest results',
  default_fidelity: 'each step is a new conversation, given the goal and the latest results',
  thread_id: 'each step is a new conversation',
  max_parallel: 'branches run one after another',
  auto_status: 'a step that asks for no verdict succeeds when its agent does',
};

const DRAWING =
  /^(?:shape|class|style|\w*color\w*|font\w+|rank\w*|pen\w+|arrow\w+|width|height|margin|tooltip|splines|nodesep|label\w+|xlabel|dir|constraint|minlen|peripheries|fixedsize|comment|group|id|url|href|[lh]?(?:head|tail)\w*)$/;

/** Reads typed values from a set of attributes, and reports those that are malformed or never read. */
export class AttributeReader {
  private readonly read = new Set<string>();

  constructor(
    private readonly attributes: Attributes,
    private readonly report: ReportProblem,
  ) {}

  /** The first of these keys that has a value. */
  text(...keys: string[]): string | undefined {
    for (const key of keys) this.read.add(key);
    return keys.map((key) => this.attributes.get(key)?.value).find((value) => value?.trim());
  }

  /** Reports the value with `expected` when `convert` gives `undefined`. */
  typed<T>(key: string, expected: string, convert: (text: string) => T | undefined): T | undefined {
    const text = this.text(key);
    const value = text === undefined ? undefined : convert(text.trim());
    if (text !== undefined && value === undefined) {
      this.report(this.attributes.get(key)?.line ?? 1, `${key} is "${text}", but must be ${expected}.`);
    }
    return value;
  }

  flag(key: string): boolean | undefined {
    return this.typed(key, 'true or false', (text) => (/^(?:true|false)$/i.test(text) ? /^t/i.test(text) : undefined));
  }

  count(key: string): number | undefined {
    return this.typed(key, 'a whole number', (text) => (/^\d+$/.test(text) ? Number(text) : undefined));
  }

  number(key: string): number | undefined {
    return this.typed(key, 'a number', (text) => (Number.isFinite(Number(text)) ? Number(text) : undefined));
  }

  /** In milliseconds. A bare number is seconds. */
  duration(key: string): number | undefined {
    return this.typed(key, 'a time such as 90s, 15m or 2h, up to 24d', (text) => {
      const [, amount, unit = 's'] = /^(\d+(?:\.\d+)?)\s*(ms|[smhd])?$/.exec(text) ?? [];
      const ms = Number(amount) * (UNITS[unit] ?? 0);
      return ms > 0 && ms <= MAX_DURATION_MS ? ms : undefined;
    });
  }

  /** Names what has no effect. A graph's other attributes are variables, so for it only the known ones are named. */
  reportUnread(othersAreVariables = false): void {
    for (const [key, { line }] of this.attributes) {
      if (this.read.has(key) || DRAWING.test(key)) continue;
      if (Object.hasOwn(UNSUPPORTED, key)) this.report(line, `${key} is ignored: ${UNSUPPORTED[key]}.`, 'unsupported');
      else if (!othersAreVariables || key.startsWith('tool_hooks.')) {
        this.report(line, `${key} is not an attribute that Reckoner knows, and is ignored.`, 'unsupported');
      }
    }
  }
}
