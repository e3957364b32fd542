import { resolve } from 'node:path';
import { statOf } from '../../platform/files.ts';
import { each, type Program, UNKNOWN } from '../shell/effect.ts';
import { readOptions } from '../shell/options.ts';
import { anyTool } from './tools.ts';

/** Any other function may change something, as `nextval` and `pg_terminate_backend` do. Keywords take brackets too. */
const PURE =
  /^(count|sum|min|max|avg|lower|upper|length|coalesce|version|now|date|distinct|in|from|exists|and|or|where|on)$/i;

/** The shells' own ways to list and describe. */
const DESCRIBES = /^(\.(tables|schema|indexes|databases|dump)|\\(d[a-z]*|l)\+?|pragma table_info\(\w+\))( [\w.*]+)?$/i;

function onlyQueries(sql: string): boolean {
  const statements = sql.replace(/'[^'\\]*'/g, 'text').split(';');
  return statements
    .map((each) => each.trim())
    .filter(Boolean)
    .every((statement) => {
      if (DESCRIBES.test(statement)) return true;
      const called = [...statement.matchAll(/([\w"`]{1,80})\s*\(/g)].map(([, name = '']) => name);
      const isPlain = !/\binto\b|['\\\n]/i.test(statement) && !statement.includes(UNKNOWN);
      return /^(select|show|describe) /i.test(statement) && isPlain && called.every((name) => PURE.test(name));
    });
}

/** It makes a database that is not there. */
const sqlite: Program = (call) => {
  const words = call.args.filter((arg) => !/^--?(header|noheader|column|csv|json|line|table|box|readonly)$/.test(arg));
  const [file = '', ...sql] = words;
  const exists = call.cwd !== undefined && !file.includes(UNKNOWN) && statOf(resolve(call.cwd, file));
  return exists && sql.length > 0 && sql.every(onlyQueries) ? call.touch('read', file) : anyTool(call);
};

function client(sqlFlags: string, valued: string, otherWork: string): Program {
  return (call) => {
    const { values, has } = readOptions(call.args, `${sqlFlags} ${valued}`);
    const sql = values(sqlFlags);
    return sql.length > 0 && sql.every(onlyQueries) && !has(otherWork) ? undefined : anyTool(call);
  };
}

/** Database clients, which only read when they are given plain queries. */
export const DATABASE_CLIENTS: readonly [string, Program][] = [
  ['sqlite3', sqlite],
  ['psql', client('-c --command', '-h -p -U -d', '-f --file -o --output -L --log-file')],
  ...each('mysql mariadb', client('-e --execute', '-h -P -u -D', '--tee --init-command')),
];
