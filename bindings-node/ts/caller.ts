// From what the application gives to `within`, to a way of running statements in its transaction.

import type Database from "better-sqlite3";
import type { PoolConnection } from "mysql2/promise";
import type pg from "pg";
import { hostError, invalidInput } from "../../bindings-js/src/error.js";
import { cutMysql, runOnMysql } from "./mysql.js";
import type { postgresqlRunner } from "./postgresql.js";
import type { Dialect, Statement } from "./session.js";
import { runOnSqlite } from "./sqlite.js";
import { type HeldMethods, Turns } from "./turns.js";

/** A database of better-sqlite3. */
export interface SqliteDatabase {
  readonly inTransaction: boolean;
  prepare(sql: string): unknown;
}

/** A client of pg, or a connection of mysql2 with callbacks or with promises. */
export type ServerConnection =
  | { escapeLiteral(text: string): string }
  | { beginTransaction(...callback: never[]): unknown; getConnection?: never };

/** For an ORM that does not give out its driver's connection. `Transaction` is the ORM's own. */
export interface TransactionAdapter<Transaction extends object> {
  /** Give "?" if the ORM wants that on PostgreSQL too, in place of `$1`. */
  readonly placeholders?: "?" | undefined;
  /**
   * Runs a statement in the transaction, and gives its rows as lists or as objects. Any result that
   * is not a list counts as no rows. It must fail once the transaction has ended.
   */
  rows(transaction: Transaction, sql: string, params: (string | number)[]): PromiseLike<unknown>;
}

interface CallerBase {
  dialect: Dialect;
  placeholders?: "question" | undefined;
}

export interface SyncCaller extends CallerBase {
  /** Refuses if no transaction is open. On a server the core finds that out. */
  check(): void;
  run(statement: Statement): unknown[][];
}

export interface AsyncCaller extends CallerBase {
  turns: Turns;
  check?: (() => Promise<void>) | undefined;
  run(statement: Statement): Promise<unknown[][]>;
  /** After a timeout: sees to it that the transaction is never committed. */
  cut(): void;
}

/** An ORM keeps its connection to itself, so only a scope that fails can stop the commit. */
export interface AdapterCaller extends AsyncCaller {
  isCut: boolean;
}

export function callerOn(
  given: unknown,
  runOnPostgresql: ReturnType<typeof postgresqlRunner>,
): SyncCaller | AsyncCaller {
  const connection = Object(given);
  if ("totalCount" in connection || "getConnection" in connection) {
    throw invalidInput("connection", "is a pool: give the connection that has your transaction");
  }
  if ("inTransaction" in connection && "pragma" in connection) return sqliteCaller(connection);
  if ("escapeLiteral" in connection) {
    const turns = Turns.on(connection, PG_METHODS);
    const run = (statement: Statement) =>
      turns.bypass(() => runOnPostgresql(connection as pg.ClientBase, statement));
    // With a query under way, this destroys the socket.
    return { dialect: "postgresql", turns, run, cut: () => connection.end(() => {}) };
  }
  if ("unprepare" in connection) {
    const promised: PoolConnection = connection.promise?.() ?? connection;
    const turns = Turns.on(promised.connection, MYSQL_METHODS);
    const run = (statement: Statement) => turns.bypass(() => runOnMysql(promised, statement));
    return { dialect: "mysql", turns, run, cut: () => cutMysql(promised) };
  }
  throw invalidInput(
    "connection",
    "must be a client of pg, a connection of mysql2, a database of better-sqlite3 or an adapter",
  );
}

const PG_METHODS: HeldMethods = {
  // A cursor or a stream is given back as it is.
  query: ([query], sent) =>
    typeof Object(query).submit === "function" ? query : sent.then(([result]) => result),
};

const MYSQL_METHODS: HeldMethods = { addCommand: ([command]) => command, end: () => undefined };

export function noTransaction(
  message = "the connection has no transaction open: begin one, or call the book itself",
): Error {
  return hostError({ code: "no_transaction" }, 400, message);
}

function sqliteCaller(database: Database.Database): SyncCaller {
  return {
    dialect: "sqlite",
    check() {
      if (!database.inTransaction) throw noTransaction();
    },
    run: (statement) => runOnSqlite(database, statement),
  };
}

export function isAdapter(given: unknown): given is TransactionAdapter<object> {
  return typeof Object(given).rows === "function";
}

export function adapterCaller(
  adapter: TransactionAdapter<object>,
  transaction: object,
  dialect: Dialect,
): AdapterCaller {
  const { placeholders } = adapter;
  if (Object(transaction) !== transaction) {
    throw invalidInput("transaction", "must be the ORM's own object");
  }
  if (placeholders !== undefined && placeholders !== "?") {
    throw invalidInput("placeholders", 'must be "?", or left out');
  }
  /** SQL has no other way to ask SQLite whether a transaction is open. */
  async function check(): Promise<void> {
    try {
      await adapter.rows(transaction, "BEGIN", []);
    } catch (error) {
      if (/within a transaction/.test(Object(driverErrorIn(error)).message)) return;
      throw error;
    }
    await adapter.rows(transaction, "COMMIT", []);
    throw noTransaction();
  }
  return {
    dialect,
    placeholders: placeholders && "question",
    turns: Turns.on(transaction),
    check: dialect === "sqlite" ? check : undefined,
    isCut: false,
    cut() {
      this.isCut = true;
    },
    async run({ sql, params }) {
      if (this.isCut) throw noTransaction("an earlier call in this transaction timed out");
      const rows = await adapter.rows(transaction, sql, params);
      return Array.isArray(rows) ? rows.map((row) => Object.values(row).map(cellText)) : [];
    },
  };
}

function cellText(cell: unknown): string | null {
  return cell instanceof Uint8Array ? Buffer.from(cell).toString() : (cell?.toString() ?? null);
}

/** The error of the database's driver, which an ORM may have wrapped. */
export function driverErrorIn(error: unknown): unknown {
  const { cause } = Object(error);
  return cause ? driverErrorIn(cause) : error;
}
