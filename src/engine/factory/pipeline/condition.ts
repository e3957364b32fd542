export interface Clause {
  /** `outcome`, `preferred_label`, or a key of the context without its `context.` prefix. */
  readonly key: string;
  readonly negated: boolean;
  readonly value: string;
}

const CLAUSE = /^([\w.-]+)\s*(?:(!=|==?)\s*(?:"([^"]*)"|'([^']*)'|([^=!<>|&"']*)))?$/;

/** Reads `key=value && key!=value`, or gives `undefined`. A key on its own means that it is not empty. */
export function parseCondition(text: string): Clause[] | undefined {
  if (!text.trim()) return [];
  const clauses: Clause[] = [];
  for (const part of text.split('&&')) {
    const [, key, operator, ...values] = CLAUSE.exec(part.trim()) ?? [];
    if (!key) return undefined;
    const typed = values.find((given) => given !== undefined) ?? '';
    const name = /^(?:outcome|preferred_label)$/i.test(key) ? key.toLowerCase() : key.replace(/^context\./, '');
    const value = name === 'outcome' && /^(?:success|fail)$/i.test(typed) ? typed.toLowerCase() : typed;
    clauses.push({ key: name, negated: !operator || operator === '!=', value });
  }
  return clauses;
}

/** A label as it is compared: in lower case, without a key such as `[Y]`, `Y)` or `Y -` in front. */
export function normalLabel(label: string): string {
  return label
    .trim()
    .replace(/^(?:\[\w\]\s*|\w\)\s*|\w - )(?=\S)/, '')
    .toLowerCase();
}

export function holds(condition: readonly Clause[], lookUp: (key: string) => string): boolean {
  return condition.every(({ key, negated, value }) => {
    const equal = key === 'preferred_label' ? normalLabel(lookUp(key)) === normalLabel(value) : lookUp(key) === value;
    return equal !== negated;
  });
}
