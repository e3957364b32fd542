import { basename } from 'node:path';
import { readPackageJson } from '../languages/javascript/package-json.ts';
import type { GitStatus } from '../platform/git-status.ts';
import { redact } from '../platform/redact.ts';
import { clip, count, oneLine } from '../platform/text.ts';

const MAX_SCRIPTS = 8;
const MAX_DIRTY = 6;

/** Names in a repository are anybody's text, so each is quoted unless it is plainly a name. */
function named(text: string): string {
  const name = clip(redact(oneLine(text)), 80);
  return /^[\w@:./+-]+$/.test(name) ? name : JSON.stringify(name);
}

/** What does not change while the agent works. */
export function describeProject(root: string): string {
  const { name, scripts } = readPackageJson(root) ?? {};
  const runnable = Object.keys(scripts ?? {})
    .slice(0, MAX_SCRIPTS)
    .map(named);
  const title = `Project ${named(typeof name === 'string' ? name : basename(root))}.`;
  return runnable.length > 0 ? `${title} Package scripts: ${runnable.join(', ')}.` : title;
}

export function describeStatus({ branch, dirty }: GitStatus): string {
  const more = dirty.length > MAX_DIRTY ? ', …' : '.';
  const changes = `${count(dirty.length, 'uncommitted file')}: ${dirty.slice(0, MAX_DIRTY).map(named).join(', ')}${more}`;
  return `Branch ${named(branch)}, ${dirty.length > 0 ? changes : 'nothing uncommitted.'}`;
}
