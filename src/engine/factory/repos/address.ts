import { existsSync, realpathSync } from 'node:fs';
import { SetupError } from '../../platform/errors.ts';
import { redact } from '../../platform/redact.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { expandPath } from '../places.ts';

const NAME = /^\w[\w.-]{0,99}$/;

/** Whether git takes this for another machine or a `file://` URL, as opposed to a path. */
export const isUrl = (address: string): boolean => /^[^/]+:/.test(address);

export const isLocal = (address: string): boolean => !isUrl(address) || address.startsWith('file://');

/** An address as it is stored: a URL, or a real path. */
export function cleanAddress(given: string, { userHome }: Workspace, base: string): string {
  if (given.startsWith('-')) throw new SetupError(`"${given}" is not a git address. Give a URL or a path.`);
  if (isUrl(given)) return given;
  const path = expandPath(given, userHome, base);
  if (!existsSync(path)) throw new SetupError(`There is no repository at ${path}. Give a git URL, or a clone's path.`);
  return realpathSync(path);
}

/** A secret in an address would be stored, and readable by every task. */
export function refuseSecret(address: string): void {
  const login = /^https?:\/\/([^/@]*)@/.exec(address)?.[1] ?? '';
  if (!login.includes(':') && redact(login) === login) return;
  const advice = 'Take it out, and let git ask gh for it: gh auth setup-git';
  throw new SetupError(`The repository's address holds a password or token, which tasks could read. ${advice}`);
}

/** Equal for two ways of writing one repository's address. */
export function addressKey(address: string): string {
  const trimmed = address.replace(/(?:\/?\.git)?\/*$/, '');
  if (isLocal(address)) return trimmed.replace(/^file:\/\//, '');
  return trimmed
    .replace(/^(?:[\w+]+:\/\/)?(?:[^/@]*@)?/, '')
    .replace(':', '/')
    .toLowerCase();
}

export function nameFrom(address: string): string {
  const last =
    address
      .replace(/(?:\/?\.git)?\/*$/, '')
      .split(/[/:]/)
      .at(-1) ?? '';
  return (
    last
      .replace(/[^\w.-]+/g, '-')
      .replace(/^\W+|-+$/g, '')
      .slice(0, 90) || 'repo'
  );
}

export function checkName(name: string): string {
  if (NAME.test(name)) return name;
  throw new SetupError(`"${name}" cannot name a repository. Use letters, digits, dots and dashes.`);
}
