import type Database from "better-sqlite3";
import { type Connection, type Connector, loadDriver, type Statement } from "./session.js";
import { type LogInode, SqliteFile } from "./sqlite-file.js";

const MAX_PREPARED = 256;

export interface Access {
  create?: boolean | undefined;
  mustExist?: boolean | undefined;
  readOnly?: boolean | undefined;
  prepare?: boolean | undefined;
}

const preparedOn = new WeakMap<object, Map<string, Database.Statement>>();

export function runOnSqlite(database: Database.Database, { sql, params }: Statement): unknown[][] {
  const prepared = preparedOn.get(database) ?? new Map<string, Database.Statement>();
  preparedOn.set(database, prepared);
  if (prepared.size > MAX_PREPARED) prepared.clear();
  const statement = prepared.get(sql) ?? database.prepare(sql).safeIntegers(false);
  prepared.set(sql, statement);
  // A JavaScript number would be bound as a float.
  const values = params.map((value) => (typeof value === "number" ? BigInt(value) : value));
  if (statement.reader) return statement.raw().all(values) as unknown[][];
  statement.run(values);
  return [];
}

function detachAnyLock(database: Database.Database): void {
  try {
    database.exec("DETACH holdbook_lock");
  } catch {
    // There was none.
  }
}

export function sqliteConnector(path: string, { create, mustExist, readOnly }: Access): Connector {
  const Sqlite = loadDriver<typeof Database>("better-sqlite3", "better-sqlite3@12");
  const opened = new Set<Database.Database>();
  const idle: Connection[] = [];
  const file = new SqliteFile(path);

  function open(): Connection {
    file.check();
    const database = new Sqlite(path, {
      readonly: readOnly === true,
      fileMustExist: create === false || mustExist === true,
    });
    opened.add(database);
    let log: LogInode;
    const connection: Connection = {
      identity: database,
      run: (statement) => runOnSqlite(database, statement),
      beforeScript: () =>
        file.beforeScript((sql, size) => runOnSqlite(database, { sql, params: [size] }), log),
      afterScript() {
        log = file.afterScript(log);
      },
      release: () => idle.push(connection),
      abandon() {
        try {
          if (database.inTransaction) database.exec("ROLLBACK");
          // A run may have been given up in the middle of a checkpoint.
          detachAnyLock(database);
          connection.release();
        } catch {
          // Closing rolls back too, and cannot fail.
          opened.delete(database.close());
        }
      },
    };
    return connection;
  }

  return {
    dialect: "sqlite",
    checkFile: () => file.checkForCaller(),
    connect: () => idle.pop() ?? open(),
    close() {
      for (const database of opened) database.close();
    },
  };
}
