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
import { readUrl } from "./url.js";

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

function connectorAt(given: string, access: Access): Connector {
  const url = readUrl(given);
  if (url.dialect === "sqlite") return sqliteConnector(resolve(url.file), access);
  if (url.dialect === "mysql") return mysqlConnectorAt(url.server);
  return { ...postgresqlConnectorAt(url.server, access.prepare), schema: url.schema };
}
