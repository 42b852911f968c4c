// From a URL or the application's pool to a store. No error here repeats a URL, for its password.

import { resolve } from "node:path";
import type { Pool as MysqlPromisePool } from "mysql2/promise";
import type pg from "pg";
import { invalidInput } from "../../bindings-js/src/error.js";
import { mysqlStore, mysqlStoreAt } from "./mysql.js";
import { postgresqlStore, postgresqlStoreAt } from "./postgresql.js";
import { type Access, sqliteStore } from "./sqlite.js";
import type { Store } from "./store.js";

export function storeFor(database: unknown, access: Access): Store {
  if (typeof database === "string" || database instanceof URL) {
    return storeAt(String(database), access);
  }
  const pool = Object(database);
  if ("totalCount" in pool) return postgresqlStore(pool as pg.Pool, access.prepare);
  if ("getConnection" in pool) return mysqlStore((pool.promise?.() ?? pool) as MysqlPromisePool);
  throw invalidInput("database", "must be a URL, a pool of pg or a pool of mysql2");
}

function storeAt(url: string, access: Access): Store {
  const [, scheme, rest = ""] = /^(\w+)(?:\+\w+)?:\/\/(.*)$/s.exec(url) ?? [];
  switch (scheme) {
    case "sqlite":
      return sqliteStore(sqlitePath(rest), access);
    case "postgresql":
    case "postgres":
      return postgresqlStoreAt(rest, access.prepare);
    case "mysql":
    case "mariadb":
      return mysqlStoreAt(rest);
    default:
      throw invalidInput("database", "must begin with sqlite:///, postgresql:// or mysql://");
  }
}

function sqlitePath(rest: string): string {
  if (!/^\/[^?]+$/.test(rest) || rest === "/:memory:") {
    const problem = "must name a file and nothing else, as in sqlite:///bank.db";
    throw invalidInput("database", `${problem}. Leave it out for a book in memory`);
  }
  return resolve(rest.slice(1));
}
