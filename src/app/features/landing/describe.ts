import { listPaths } from '../../../engine/checkpoints/paths.ts';
import type { Published } from '../../../engine/factory/forge/publish.ts';
import { count } from '../../../engine/platform/text.ts';
import { describeVerdict } from '../../../engine/verify/describe.ts';
import { exitCodeOf } from '../../../engine/verify/verdict.ts';
import type { Landing } from '../../../engine/worktrees/landing/land.ts';
import { isPackageList } from '../../../engine/worktrees/setup.ts';
import type { CommandResult } from '../types.ts';

export function describeLanding(name: string, landing: Landing, published?: Published): CommandResult {
  const data = { name, ...landing, ...published };
  if (landing.outcome === 'nothing')
    return { text: `${landing.base} has all the work of ${name} already.`, data, exitCode: 0 };
  if (landing.outcome === 'refused') {
    const { why, verdict } = landing;
    if (verdict?.status !== 'review') return { text: `Not landed. ${why}`, data, exitCode: 1 };
    const text = `Not landed: it passes only with the checks as the agent changed them.\n${why}\nIf that is what you want: reckoner land ${name} --accept`;
    return { text, data, exitCode: exitCodeOf(verdict) };
  }
  const { base, to, files, verdict } = landing;
  if (published) {
    const lines = [`Pushed ${name} at ${to.slice(0, 7)}.`, published.url, published.note, describeVerdict(verdict)];
    return { text: lines.filter(Boolean).join('\n'), data, exitCode: 0 };
  }
  const lists = files.filter(isPackageList);
  const lines = [
    `Landed ${name} on ${base} at ${to.slice(0, 7)}: ${count(files.length, 'file')}.`,
    describeVerdict(verdict),
    lists.length > 0 && `It changed ${listPaths(lists)}, so your own packages may need installing again.`,
  ];
  return { text: lines.filter(Boolean).join('\n'), data, exitCode: 0 };
}
