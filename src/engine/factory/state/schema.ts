import { dirname, join } from 'node:path';
import { messageOf, SetupError } from '../../platform/errors.ts';
import { Sqlite, whileBusy } from '../../platform/sqlite.ts';

/** Each entry takes the database from the version at its index to the next. Append; never edit. */
const MIGRATIONS = [
  `CREATE TABLE repos (
     name TEXT PRIMARY KEY COLLATE NOCASE, url TEXT NOT NULL, path TEXT NOT NULL, defaultBranch TEXT NOT NULL,
     workingDir TEXT, localDir TEXT, setup TEXT, createdAt INTEGER NOT NULL, syncedAt INTEGER NOT NULL);
   CREATE TABLE tasks (
     id TEXT PRIMARY KEY, repo TEXT NOT NULL, label TEXT NOT NULL, state TEXT NOT NULL, stage TEXT NOT NULL,
     branch TEXT NOT NULL, baseBranch TEXT NOT NULL, baseCommit TEXT, worktree TEXT, node TEXT,
     steps INTEGER NOT NULL DEFAULT 0, fixRounds INTEGER NOT NULL DEFAULT 0, costUsd REAL, prUrl TEXT, error TEXT,
     schedule TEXT, createdAt INTEGER NOT NULL, updatedAt INTEGER NOT NULL);
   CREATE INDEX tasks_by_time ON tasks (createdAt);
   CREATE TABLE transitions (task TEXT NOT NULL, "from" TEXT, "to" TEXT NOT NULL, at INTEGER NOT NULL, detail TEXT NOT NULL);
   CREATE INDEX transitions_by_task ON transitions (task);
   CREATE TABLE documents (task TEXT NOT NULL, name TEXT NOT NULL, json TEXT NOT NULL, PRIMARY KEY (task, name));`,
  'ALTER TABLE repos ADD COLUMN upstream TEXT;',
];

/** "RECK", in the header field that SQLite keeps for a file's owner. */
const APPLICATION_ID = 0x5245434b;
const BUSY_MS = 60_000;

interface Header {
  readonly owner: number;
  readonly version: number;
  readonly tables: number;
}

function headerOf(sql: Sqlite): Header {
  const query = `SELECT application_id AS owner, user_version AS version, (SELECT count(*) FROM sqlite_schema) AS tables
                 FROM pragma_application_id, pragma_user_version`;
  return sql.all<Header>(query)[0] as Header;
}

/**
 * Opens the database at the current version. A file of another program's, such as the one that an older reck's
 * `db_path` names, is left alone, and ours goes beside it.
 */
export function openSchema(path: string): Sqlite {
  let sql: Sqlite | undefined;
  try {
    sql = new Sqlite(path, BUSY_MS);
    const { owner, version, tables } = headerOf(sql);
    if (owner === APPLICATION_ID || tables === 0) {
      if (version > MIGRATIONS.length) throw new SetupError(`${path} is from a newer Reckoner. Upgrade this one.`);
      if (version < MIGRATIONS.length) migrate(sql);
      return sql;
    }
    if (path === join(dirname(path), 'tasks.db')) throw new Error('it belongs to another program');
  } catch (error) {
    sql?.dispose();
    if (error instanceof SetupError) throw error;
    throw new SetupError(`Cannot open ${path}: ${messageOf(error)}. Free some space, or move the file aside.`);
  }
  sql.dispose();
  return openSchema(join(dirname(path), 'tasks.db'));
}

function migrate(sql: Sqlite): void {
  whileBusy(() => sql.exec('PRAGMA journal_mode = WAL'));
  sql.transaction(() => {
    for (const step of MIGRATIONS.slice(headerOf(sql).version)) sql.exec(step);
    sql.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${MIGRATIONS.length}`);
  });
}
