import type Database from "better-sqlite3";
import { type Connection, type Connector, loadDriver, type Statement } from "./session.js";

const MAX_PREPARED = 256;

export interface Access {
  create?: boolean | undefined;
  readOnly?: boolean | undefined;
  prepare?: boolean | undefined;
}

export function sqliteConnector(path: string, { create, readOnly }: Access): Connector {
  const Sqlite = loadDriver<typeof Database>("better-sqlite3", "better-sqlite3@12");
  const opened = new Set<Database.Database>();
  const idle: Connection[] = [];

  function open(): Connection {
    const database = new Sqlite(path, {
      readonly: readOnly === true,
      fileMustExist: create === false,
    });
    opened.add(database);
    const prepared = new Map<string, Database.Statement>();
    const connection: Connection = {
      identity: database,
      run({ sql, params }: Statement) {
        if (prepared.size > MAX_PREPARED) prepared.clear();
        const statement = prepared.get(sql) ?? database.prepare(sql);
        prepared.set(sql, statement);
        // A JavaScript number would be bound as a float.
        const values = params.map((value) => (typeof value === "number" ? BigInt(value) : value));
        if (statement.reader) return statement.raw().all(values) as unknown[][];
        statement.run(values);
        return [];
      },
      release: () => idle.push(connection),
      abandon() {
        try {
          if (database.inTransaction) database.exec("ROLLBACK");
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
    connect: () => idle.pop() ?? open(),
    close() {
      for (const database of opened) database.close();
    },
  };
}
