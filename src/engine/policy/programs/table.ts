import { basename } from 'node:path';
import { DOWNLOAD, type Program, UNKNOWN } from '../shell/effect.ts';
import { FILE_PROGRAMS } from './files.ts';
import { find } from './find.ts';
import { git } from './git.ts';
import { INTERPRETERS, runsFile } from './interpreters.ts';
import { LISTERS } from './listers.ts';
import { NETWORK_PROGRAMS } from './network.ts';
import { onlyAsksScript } from './own-help.ts';
import { PROCESS_PROGRAMS } from './processes.ts';
import { DATABASE_CLIENTS } from './queries.ts';
import { READERS } from './readers.ts';
import { anyTool, isKnownRead, TOOLS } from './tools.ts';
import { WRAPPERS } from './wrappers.ts';

const PROGRAMS = new Map<string, Program>([
  ...READERS,
  ...LISTERS,
  ...FILE_PROGRAMS,
  ...WRAPPERS,
  ...INTERPRETERS,
  ...NETWORK_PROGRAMS,
  ...PROCESS_PROGRAMS,
  ...DATABASE_CLIENTS,
  ...TOOLS,
  ['find', find],
  ['git', git],
]);

const INSTALLED =
  /^([^/]+$|\/(usr\/|opt\/homebrew\/|usr\/local\/)?s?bin\/)|(^|\/)(node_modules\/\.bin|(\.?venv|vendor)\/bin)\/[^/]+$/;

/** What is known of the program that a command starts with. */
export function programNamed(word: string): Program {
  const name = basename(word).replace(/^(python|pip)[\d.]+$|^(mkfs)\..*$/, '$1$2');
  const program = PROGRAMS.get(name) ?? anyTool;
  return (call) => {
    if (word.includes(DOWNLOAD)) return runsFile(call, word);
    const asksAboutItself = call.args.length === 1 && /^--(version|help)$/.test(call.args[0] as string);
    if (asksAboutItself && INSTALLED.test(word) && !word.includes(UNKNOWN))
      return PROGRAMS.has(name) ? undefined : call.note({ kind: 'tool-read' });
    if (!INSTALLED.test(word) && onlyAsksScript(call, word, call.args)) return call.note({ kind: 'guess' });
    // A project's own ./ls may be anything, and may also be what its name says. `bin/rails routes` is plain enough.
    const isPlain = INSTALLED.test(word) || (call.args.length > 0 && isKnownRead(call) && !call.downloads.has(name));
    if (!isPlain) runsFile(call, word);
    return program(call);
  };
}
