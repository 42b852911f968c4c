// From a URL or the application's pool to a connector. No error here quotes the URL, which may
// hold a password.

import { resolve } from "node:path";
import type { Pool as MysqlPromisePool } from "mysql2/promise";
import type pg from "pg";
import { invalidInput } from "../../bindings-js/src/error.js";
import { mysqlConnector, mysqlConnectorAt } from "./mysql.js";
import { postgresqlConnector, postgresqlConnectorAt } from "./postgresql.js";
import type { Connector } from "./session.js";
import { type Access, sqliteConnector } from "./sqlite.js";

export function connectorFor(database: unknown, access: Access): Connector {
  if (typeof database === "string" || database instanceof URL) {
    return connectorAt(String(database), access);
  }
  const pool = Object(database);
  if ("totalCount" in pool) return postgresqlConnector(pool as pg.Pool, access.prepare);
  if ("getConnection" in pool)
    return mysqlConnector((pool.promise?.() ?? pool) as MysqlPromisePool);
  throw invalidInput("database", "must be a URL, a pool of pg or a pool of mysql2");
}

function connectorAt(url: string, access: Access): Connector {
  const [, scheme, rest = ""] = /^(\w+)(?:\+\w+)?:\/\/(.*)$/s.exec(url) ?? [];
  switch (scheme) {
    case "sqlite":
      return sqliteConnector(sqlitePath(rest), access);
    case "postgresql":
    case "postgres":
      return postgresqlConnectorAt(rest, access.prepare);
    case "mysql":
    case "mariadb":
      return mysqlConnectorAt(rest);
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
