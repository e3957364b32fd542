import * as z from 'zod/mini';
import type { Finding } from '../languages/reports/report.ts';
import { parseJson } from '../platform/json.ts';
import { clip } from '../platform/text.ts';
import type { LintFinding } from './types.ts';

const schema = z.object({
  rule: z.string(),
  status: z.enum(['pass', 'warn', 'fail']),
  level: z.enum(['error', 'warning', 'info']),
  file: z.string(),
  message: z.string(),
  remediation: z.string(),
  line: z.nullish(z.number()),
  context: z.optional(z.unknown()),
});

/** The JSONL of a drop-in linter, and a finding for each line that is not a record. */
export function parseLintFindings(output: string): { records: LintFinding[]; malformed: Finding[] } {
  const records: LintFinding[] = [];
  const malformed: Finding[] = [];
  for (const line of output.split('\n').filter((each) => each.trim())) {
    const { data, error } = schema.safeParse(parseJson(line.trim()));
    const field = error?.issues[0]?.path[0];
    const cause = field ? `its "${String(field)}" is missing or wrong` : 'it is not a JSON object';
    if (data) records.push(data);
    else malformed.push({ code: 'malformed-finding', message: `${cause}: ${clip(line.trim(), 200)}` });
  }
  return { records, malformed };
}
