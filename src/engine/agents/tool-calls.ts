import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { unescape as unescapePath } from 'node:querystring';
import { expandHome } from '../platform/home.ts';
import type { ToolCall, ToolKind } from './events.ts';
import { AGENT_PROFILES } from './known.ts';
import type { ToolNames } from './profile.ts';

/** The names that agents and their extensions have in common. An agent's profile adds its own. */
const USUAL_TOOLS: ToolNames = {
  read: ['read', 'ls', 'list', 'read_file', 'list_directory'],
  search: ['grep', 'find', 'glob', 'lsp'],
  edit: ['edit', 'write', 'multiedit', 'apply_patch', 'patch', 'write_file'],
  shell: ['bash', 'shell'],
  fetch: ['webfetch', 'websearch', 'web_fetch', 'web_search'],
};

/** An extension may lend one agent the tools of another, and no name means two things, so all names hold for all. */
const KINDS = new Map(
  [USUAL_TOOLS, ...AGENT_PROFILES.map(({ tools = {} }) => tools)].flatMap((table) =>
    Object.entries(table).flatMap(([kind, names]) => names.map((name) => [name, kind as ToolKind] as const)),
  ),
);

const PATH_FIELDS = ['path', 'filePath', 'file_path', 'notebook_path', 'dir_path', 'paths', 'include'];
const PATCH_PATH = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.*)$/gm;

export type ToolInput = Readonly<Record<string, unknown>>;

const texts = (value: unknown): string[] => [value].flat().filter((each) => typeof each === 'string');

function absolute(path: string, cwd: string): string {
  const local = path.startsWith('file://') && URL.canParse(path) ? unescapePath(new URL(path).pathname) : path;
  return resolve(cwd, expandHome(local, homedir()));
}

/** Says what a call does, in the words that a session knows. `ownKind` is given for one of Reckoner's own tools. */
export function describeCall(id: string, name: string, input: ToolInput, cwd: string, ownKind?: ToolKind): ToolCall {
  if (ownKind) return { id, name, kind: ownKind, paths: [] };
  const kind = KINDS.get(name.toLowerCase()) ?? 'other';
  if (kind === 'shell') {
    const [directory = '.'] = texts(input.workdir ?? input.dir_path ?? input.directory);
    return {
      id,
      name,
      kind,
      paths: [],
      command: texts(input.command ?? input.cmd).join(' '),
      cwd: absolute(directory, cwd),
    };
  }
  // `include` lists files to read, but in a search it is a filter.
  const named = PATH_FIELDS.filter((field) => field !== 'include' || kind === 'read').flatMap((field) =>
    texts(input[field]),
  );
  const patch = kind === 'edit' ? texts(input.patchText ?? input.command ?? input.input).join('\n') : '';
  const patched = [...patch.matchAll(PATCH_PATH)].map(([, path = '']) => path.trim());
  return { id, name, kind, paths: [...new Set([...named, ...patched].map((path) => absolute(path, cwd)))] };
}

/** An agent runs a tool whose hook fails, so a call that cannot be read is answered with this veto. */
export const UNREADABLE_CALL = 'Reckoner could not read this call, so it did not run. Try it again in a simpler form.';
