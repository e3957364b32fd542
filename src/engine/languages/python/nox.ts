import { posix } from 'node:path';
import { shellQuote } from '../../platform/text.ts';
import type { Folder } from '../folder.ts';
import type { TaskRunner } from '../tool.ts';

const STRING = /(["'])((?:(?!\1).)*)\1/g;

/** The `session.run` calls of each session whose arguments are plain strings. The file is read, never run. */
function sessionsOf(folder: Folder): Map<string, string> {
  const blocks = folder.read('noxfile.py').split(/^@(?:nox\.)?session\b/m);
  return new Map(
    blocks.slice(1).map((block) => {
      const [decorator = '', body = ''] = block.split(/^def /m);
      const name = /\bname=["']([\w-]+)/.exec(decorator)?.[1] ?? /^\w+/.exec(body)?.[0] ?? '';
      const commands = [...body.matchAll(/\bsession\.run\(((?:[^()]|\([^()]*\))*)\)/g)].flatMap(([, all = '']) => {
        const args = all
          .replace(/\*session\.posargs|\b\w+=(?=[{A-Z[])[\s\S]*/g, '')
          .replace(/\*\(session\.posargs or (.*?)\)/, '$1');
        const plain = /^[\s,[\]]*$/.test(args.replace(STRING, ''));
        return plain ? [...args.matchAll(STRING)].map(([, , word = '']) => shellQuote(word)).join(' ') : [];
      });
      return [name, commands.join('\n')];
    }),
  );
}

export const nox: TaskRunner = {
  follow({ line, folder }) {
    if (!/^nox(?: |$)/.test(line)) return undefined;
    const asked = / (?:-s|-e|--sessions?)[ =]((?:[^-\s]\S* ?)+)/.exec(line)?.[1]?.trim().split(' ');
    const isAsked = (name: string): boolean =>
      asked?.some((each) => each.replace(/-[\d.]+$|\(.*/, '') === name) ?? /^(?:tests?|lint|mypy|typ\w+)$/.test(name);
    return [...sessionsOf(folder)]
      .filter(([name]) => isAsked(name))
      .map(([name, text]) => ({ name, text, folder, origin: `${posix.join(folder.directory, 'noxfile.py')} ${name}` }));
  },
  list: (folder) => new Map([...sessionsOf(folder).keys()].map((name) => [name, `nox -s ${name}`])),
};
